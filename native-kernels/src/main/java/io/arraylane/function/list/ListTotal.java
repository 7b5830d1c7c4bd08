package io.arraylane.function.list;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** The sum or the mean of each list, added in double. NULLs are skipped, and none gives NULL. */
public final class ListTotal extends FlatFunction {
  private static final long serialVersionUID = 1L;
  // Longer stretches are halved, so that rounding grows with the logarithm of the size.
  private static final int BLOCK = 512;
  // No list has so many elements that their sum overflows at this scale.
  private static final double SHRUNK = 0x1p-32;

  private final boolean mean;

  public ListTotal(boolean mean, Primitive precision) {
    super(precision);
    this.mean = mean;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    SequenceVector lists = (SequenceVector) arguments[0];
    RowStates states = RowStates.of(rows, scratch, lists);
    double[] out = scratch.doubles(rows);
    int mark = scratch.mark();
    for (int row = 0; row < rows; row++) {
      if (states.isValid(row)) {
        FlatVector list = (FlatVector) lists.elements().slice(lists.start(row), lists.size(row));
        double[] values = Operand.doubles(list, scratch);
        int count = dropNulls(list, values);
        states.mark(row, count == 0 ? Validity.NULL : Validity.VALID);
        double divisor = mean ? count : 1;
        double sum = sum(values, 0, count, 1);
        out[row] =
            Double.isFinite(sum) ? sum / divisor : sum(values, 0, count, SHRUNK) / divisor / SHRUNK;
        scratch.release(mark);
      }
    }
    return narrowed(out, states, scratch);
  }

  /** Returns how many values are left. */
  private static int dropNulls(FlatVector list, double[] values) {
    if (list.validity().isValid(0, list.rows())) {
      return list.rows();
    }
    int count = 0;
    for (int i = 0; i < list.rows(); i++) {
      values[count] = values[i];
      count += list.validity().isValid(i) ? 1 : 0;
    }
    return count;
  }

  private static double sum(double[] values, int from, int to, double scale) {
    if (to - from > BLOCK) {
      int middle = (from + to) >>> 1;
      return sum(values, from, middle, scale) + sum(values, middle, to, scale);
    }
    double even = 0;
    double odd = 0;
    int i = from;
    for (; i + 1 < to; i += 2) {
      even += values[i] * scale;
      odd += values[i + 1] * scale;
    }
    return even + odd + (i < to ? values[i] * scale : 0);
  }
}
