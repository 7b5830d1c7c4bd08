package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** A cast between any two primitives, by Spark's rules. */
public final class NumericCast extends FlatFunction {
  private final byte onOverflow;

  /** {@code onOverflow} is the state of a row that does not fit: a valid one is cast as in Java. */
  public NumericCast(Primitive target, byte onOverflow) {
    super(target);
    this.onOverflow = onOverflow;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    FlatVector source = (FlatVector) arguments[0];
    states.begin(rows, source);
    if (primitive == Primitive.BOOLEAN) {
      double[] values = left.doubles(source);
      byte[] out = (byte[]) output.reserve(primitive, rows);
      for (int i = 0; i < rows; i++) {
        out[i] = (byte) (values[i] != 0 ? 1 : 0);
      }
      return finish(rows);
    }
    if (primitive == Primitive.FLOAT && source.type() == Primitive.LONG) {
      // By way of DOUBLE it would be rounded twice.
      long[] values = left.longs(source);
      float[] out = output.floats(rows);
      for (int i = 0; i < rows; i++) {
        out[i] = (float) values[i];
      }
      return finish(rows);
    }
    if (primitive.isFloating()) {
      return finish(left.doubles(source), rows);
    }
    long[] values = source.type().isFloating() ? truncate(source, rows) : left.longs(source);
    if (onOverflow != Validity.VALID) {
      markOutOfRange(values, rows, primitive, states, onOverflow);
    }
    return finish(values, rows);
  }

  /** Types narrower than INT go by way of INT. */
  private long[] truncate(FlatVector source, int rows) {
    double[] values = left.doubles(source);
    long[] out = left.scratch(rows);
    boolean toLong = primitive == Primitive.LONG;
    double lowest = toLong ? -0x1p63 : Integer.MIN_VALUE;
    double highest = toLong ? 0x1p63 : Integer.MAX_VALUE;
    for (int i = 0; i < rows; i++) {
      out[i] = toLong ? (long) values[i] : (int) values[i];
      if (!(Math.floor(values[i]) <= highest && Math.ceil(values[i]) >= lowest)) {
        states.mark(i, onOverflow);
      }
    }
    return out;
  }

  static void markOutOfRange(long[] values, int rows, Primitive type, RowStates into, byte state) {
    int spare = Long.SIZE - type.bytes() * Byte.SIZE;
    for (int i = 0; i < rows; i++) {
      if (values[i] << spare >> spare != values[i]) {
        into.mark(i, state);
      }
    }
  }
}
