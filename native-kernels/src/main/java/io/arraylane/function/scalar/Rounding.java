package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** {@code round} or {@code bround}, which Spark defines on a number's decimal digits. */
public final class Rounding extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final int scale;
  private final RoundingMode mode;
  private final byte onOverflow;

  public Rounding(Primitive type, int scale, boolean halfEven, byte onOverflow) {
    super(type);
    this.scale = scale;
    this.mode = halfEven ? RoundingMode.HALF_EVEN : RoundingMode.HALF_UP;
    this.onOverflow = onOverflow;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    FlatVector source = (FlatVector) arguments[0];
    RowStates states = RowStates.of(rows, scratch, source);
    if (primitive.isFloating()) {
      double[] values = Operand.doubles(source, scratch);
      for (int i = 0; i < rows; i++) {
        if (Double.isFinite(values[i]) && states.isValid(i)) {
          values[i] = scale == 0 ? roundToWhole(values[i]) : roundDigits(values[i]);
        }
      }
      return narrowed(values, states, scratch);
    }
    if (scale >= 0) {
      return source;
    }
    long[] values = Operand.longs(source, scratch);
    for (int i = 0; i < rows; i++) {
      BigInteger rounded = BigDecimal.valueOf(values[i]).setScale(scale, mode).toBigInteger();
      values[i] = rounded.longValue();
      if (rounded.bitLength() >= primitive.bytes() * Byte.SIZE) {
        states.mark(i, onOverflow);
      }
    }
    return narrowed(values, states, scratch);
  }

  /**
   * A tie (x.5) is exact in binary, so this needs no BigDecimal. Adding 0.0 turns -0.0 into 0.0.
   */
  private double roundToWhole(double value) {
    double nearest = Math.rint(value);
    boolean tied = mode == RoundingMode.HALF_UP && Math.abs(value - nearest) == 0.5;
    return (tied ? value + Math.copySign(0.5, value) : nearest) + 0.0;
  }

  private double roundDigits(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).setScale(scale, mode);
    return primitive == Primitive.FLOAT ? rounded.floatValue() : rounded.doubleValue();
  }
}
