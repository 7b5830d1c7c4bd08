package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** A cast between any two primitives, by Spark's rules. */
public final class NumericCast extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final byte onOverflow;

  /** {@code onOverflow} is the state of a row that does not fit: a valid one is cast as in Java. */
  public NumericCast(Primitive target, byte onOverflow) {
    super(target);
    this.onOverflow = onOverflow;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    FlatVector source = (FlatVector) arguments[0];
    RowStates states = RowStates.of(rows, scratch, source);
    if (primitive == Primitive.BOOLEAN) {
      double[] values = Operand.doubles(source, scratch);
      byte[] out = scratch.bytes(rows);
      for (int i = 0; i < rows; i++) {
        out[i] = (byte) (values[i] != 0 ? 1 : 0);
      }
      return result(out, states);
    }
    if (primitive == Primitive.FLOAT && source.type() == Primitive.LONG) {
      // By way of DOUBLE it would be rounded twice.
      long[] values = Operand.longs(source, scratch);
      float[] out = scratch.floats(rows);
      for (int i = 0; i < rows; i++) {
        out[i] = (float) values[i];
      }
      return result(out, states);
    }
    if (primitive.isFloating()) {
      return narrowed(Operand.doubles(source, scratch), states, scratch);
    }
    long[] values =
        source.type().isFloating()
            ? truncate(source, states, scratch)
            : Operand.longs(source, scratch);
    if (onOverflow != Validity.VALID) {
      markOutOfRange(values, rows, primitive, states, onOverflow);
    }
    return narrowed(values, states, scratch);
  }

  /** As in Spark, a cast to BYTE or SHORT first truncates to INT. */
  private long[] truncate(FlatVector source, RowStates states, Scratch scratch) {
    int rows = source.rows();
    double[] values = Operand.doubles(source, scratch);
    long[] out = scratch.longs(rows);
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
