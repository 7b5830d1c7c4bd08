package io.arraylane.function.list;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** {@code array_max} or {@code array_min}: NULLs are skipped, and the first of a tie is kept. */
public final class ListExtreme extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final boolean largest;
  private final Kernels kernels;

  public ListExtreme(boolean largest, Primitive type, Kernels kernels) {
    super(type);
    this.largest = largest;
    this.kernels = kernels;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    SequenceVector lists = (SequenceVector) arguments[0];
    FlatVector elements = (FlatVector) lists.elements();
    RowStates states = RowStates.of(rows, scratch, lists);
    Object out = scratch.array(primitive, rows);
    for (int row = 0; row < rows; row++) {
      if (!states.isValid(row)
          || findByKernel(elements, lists.start(row), lists.size(row), out, row)) {
        continue;
      }
      int best = findInOrder(largest, elements, lists.start(row), lists.size(row), scratch);
      if (best < 0) {
        states.mark(row, Validity.NULL);
      } else {
        System.arraycopy(elements.values(), elements.offset() + best, out, row, 1);
      }
    }
    return result(out, states);
  }

  /** False if the kernel cannot answer. It orders NaN and the two zeros unlike SQL does. */
  private boolean findByKernel(FlatVector elements, int start, int size, Object out, int row) {
    if (!primitive.isFloating() || size == 0 || !elements.validity().isValid(start, size)) {
      return false;
    }
    int from = elements.offset() + start;
    if (out instanceof float[] floats) {
      floats[row] = kernels.elementwise().extreme(largest, (float[]) elements.values(), from, size);
      return Math.abs(floats[row]) > 0;
    }
    double[] doubles = (double[]) out;
    doubles[row] = kernels.elementwise().extreme(largest, (double[]) elements.values(), from, size);
    return Math.abs(doubles[row]) > 0;
  }

  /** The position of the extreme among the elements, or -1 if all are NULL. */
  static int findInOrder(
      boolean largest, FlatVector elements, int start, int size, Scratch scratch) {
    int mark = scratch.mark();
    long[] keys = Operand.sortKeys(elements.slice(start, size), scratch);
    int best = -1;
    long bestKey = 0;
    for (int i = 0; i < size; i++) {
      if ((best < 0 || (largest ? keys[i] > bestKey : keys[i] < bestKey))
          && elements.validity().isValid(start + i)) {
        best = start + i;
        bestKey = keys[i];
      }
    }
    scratch.release(mark);
    return best;
  }
}
