package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.kernel.Elementwise;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** {@code /}, {@code DIV} or {@code %}. As in Spark, the divisor is looked at first. */
public final class Division extends FlatFunction {
  private final boolean remainder;
  private final boolean ansi;
  private final FloatingArithmetic quotients;

  /** With {@code ansi}, a zero divisor or an overflow fails; without, zero gives NULL. */
  public Division(boolean remainder, Primitive type, boolean ansi, Kernels kernels) {
    super(type);
    this.remainder = remainder;
    this.ansi = ansi;
    quotients = new FloatingArithmetic(Elementwise.Operator.DIVIDE, type, kernels);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    ValueVector dividend = arguments[0];
    ValueVector divisor = arguments[1];
    states.begin(rows, divisor);
    if (ansi) {
      states.inherit(dividend);
      markZeros(divisor, Validity.FAILED);
    } else {
      markZeros(divisor, Validity.NULL);
      states.inherit(dividend);
    }
    if (!primitive.isFloating()) {
      return divideIntegers(left.longs(dividend), right.longs(divisor), rows);
    }
    if (!remainder) {
      return quotients.compute(rows, arguments).withValidity(states.validity());
    }
    // A remainder is exact, so FLOAT loses nothing by way of DOUBLE.
    double[] a = left.doubles(dividend);
    double[] b = right.doubles(divisor);
    for (int i = 0; i < rows; i++) {
      a[i] %= b[i];
    }
    return finish(a, rows);
  }

  private void markZeros(ValueVector divisor, byte state) {
    if (divisor instanceof ConstantVector) {
      if (Operand.flat(divisor).doubleAt(0) == 0) {
        states.markAll(state);
      }
      return;
    }
    double[] values = right.doubles(divisor);
    for (int i = 0; i < divisor.rows(); i++) {
      if (values[i] == 0) {
        states.mark(i, state);
      }
    }
  }

  private ValueVector divideIntegers(long[] a, long[] b, int rows) {
    for (int i = 0; i < rows; i++) {
      if (b[i] == 0) {
        continue;
      }
      if (a[i] == Long.MIN_VALUE && b[i] == -1 && ansi && !remainder) {
        states.mark(i, Validity.FAILED);
      }
      a[i] = remainder ? a[i] % b[i] : a[i] / b[i];
    }
    return finish(a, rows);
  }
}
