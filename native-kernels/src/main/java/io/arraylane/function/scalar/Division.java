package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.kernel.Elementwise;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** {@code /}, {@code DIV} or {@code %}. As in Spark, the divisor is looked at first. */
public final class Division extends FlatFunction {
  private static final long serialVersionUID = 1L;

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
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    ValueVector dividend = arguments[0];
    ValueVector divisor = arguments[1];
    RowStates states = RowStates.of(rows, scratch, divisor);
    if (ansi) {
      states.inherit(dividend);
      markZeros(divisor, Validity.FAILED, states, scratch);
    } else {
      markZeros(divisor, Validity.NULL, states, scratch);
      states.inherit(dividend);
    }
    if (!primitive.isFloating()) {
      return divideIntegers(
          Operand.longs(dividend, scratch), Operand.longs(divisor, scratch), states, scratch);
    }
    if (!remainder) {
      return result(quotients.values(rows, arguments, scratch), states);
    }
    // A remainder is exact, so FLOAT loses nothing by way of DOUBLE.
    double[] a = Operand.doubles(dividend, scratch);
    double[] b = Operand.doubles(divisor, scratch);
    for (int i = 0; i < rows; i++) {
      a[i] %= b[i];
    }
    return narrowed(a, states, scratch);
  }

  private static void markZeros(
      ValueVector divisor, byte state, RowStates states, Scratch scratch) {
    if (divisor instanceof ConstantVector) {
      if (Operand.flat(divisor).doubleAt(0) == 0) {
        states.markAll(state);
      }
      return;
    }
    double[] values = Operand.doubles(divisor, scratch);
    for (int i = 0; i < divisor.rows(); i++) {
      if (values[i] == 0) {
        states.mark(i, state);
      }
    }
  }

  private ValueVector divideIntegers(long[] a, long[] b, RowStates states, Scratch scratch) {
    for (int i = 0; i < states.rows(); i++) {
      if (b[i] == 0) {
        continue;
      }
      if (a[i] == Long.MIN_VALUE && b[i] == -1 && ansi && !remainder) {
        states.mark(i, Validity.FAILED);
      }
      a[i] = remainder ? a[i] % b[i] : a[i] / b[i];
    }
    return narrowed(a, states, scratch);
  }
}
