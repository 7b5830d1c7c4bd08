package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.kernel.Elementwise;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** Addition, subtraction, multiplication, negation or absolute value of one integer type. */
public final class IntegerArithmetic extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final Elementwise.Operator operator;
  private final byte onOverflow;

  /** {@code onOverflow} is the state of a row that overflows: a valid one wraps around. */
  public IntegerArithmetic(Elementwise.Operator operator, Primitive type, byte onOverflow) {
    super(type);
    this.operator = operator;
    this.onOverflow = onOverflow;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    RowStates states = RowStates.of(rows, scratch, arguments);
    long[] a = Operand.longs(arguments[0], scratch);
    long[] b = arguments.length == 2 ? Operand.longs(arguments[1], scratch) : a;
    long[] out = scratch.longs(rows);
    calculate(a, b, out, rows);
    if (onOverflow != Validity.VALID && primitive == Primitive.LONG) {
      for (int i = 0; i < rows; i++) {
        if (overflowed(a[i], b[i], out[i])) {
          states.mark(i, onOverflow);
        }
      }
    } else if (onOverflow != Validity.VALID) {
      NumericCast.markOutOfRange(out, rows, primitive, states, onOverflow);
    }
    return narrowed(out, states, scratch);
  }

  // One plain loop each, over arrays indexed alike, which is what C2 turns into SIMD.
  private void calculate(long[] a, long[] b, long[] out, int rows) {
    switch (operator) {
      case ADD -> {
        for (int i = 0; i < rows; i++) {
          out[i] = a[i] + b[i];
        }
      }
      case SUBTRACT -> {
        for (int i = 0; i < rows; i++) {
          out[i] = a[i] - b[i];
        }
      }
      case MULTIPLY -> {
        for (int i = 0; i < rows; i++) {
          out[i] = a[i] * b[i];
        }
      }
      case NEGATE -> {
        for (int i = 0; i < rows; i++) {
          out[i] = -a[i];
        }
      }
      case ABS -> {
        for (int i = 0; i < rows; i++) {
          out[i] = Math.abs(a[i]);
        }
      }
      default -> throw new IllegalStateException(operator + " is not an integer operator");
    }
  }

  private boolean overflowed(long a, long b, long result) {
    return switch (operator) {
      case ADD -> ((a ^ result) & (b ^ result)) < 0;
      case SUBTRACT -> ((a ^ b) & (a ^ result)) < 0;
      case MULTIPLY -> Math.multiplyHigh(a, b) != result >> 63;
      default -> a == Long.MIN_VALUE;
    };
  }
}
