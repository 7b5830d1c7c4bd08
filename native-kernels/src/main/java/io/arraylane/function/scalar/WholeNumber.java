package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;

/** {@code ceil} or {@code floor} of a DOUBLE, as a LONG. NaN gives 0. */
public final class WholeNumber extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final boolean up;
  private final byte onOverflow;

  /** {@code onOverflow} is the state of a row that does not fit: a valid one saturates. */
  public WholeNumber(boolean up, byte onOverflow) {
    super(Primitive.LONG);
    this.up = up;
    this.onOverflow = onOverflow;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    RowStates states = RowStates.of(rows, scratch, arguments);
    double[] values = Operand.doubles(arguments[0], scratch);
    long[] out = scratch.longs(rows);
    for (int i = 0; i < rows; i++) {
      out[i] = (long) (up ? Math.ceil(values[i]) : Math.floor(values[i]));
      if (values[i] < -0x1p63 || values[i] >= 0x1p63) {
        states.mark(i, onOverflow);
      }
    }
    return result(out, states);
  }
}
