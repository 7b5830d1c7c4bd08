package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** Calls Java's own function for each value: SIMD versions would change the last bits. */
public final class DoubleMath extends FlatFunction {
  private static final long serialVersionUID = 1L;

  /** A function of one number. */
  public interface Unary extends DoubleUnaryOperator, Serializable {}

  /** A function of two numbers. */
  public interface Binary extends DoubleBinaryOperator, Serializable {}

  /** A test of one number. */
  public interface Condition extends DoublePredicate, Serializable {}

  private final Binary function;
  private final Condition isUndefined;

  private DoubleMath(Binary function, Condition isUndefined) {
    super(Primitive.DOUBLE);
    this.function = function;
    this.isUndefined = isUndefined;
  }

  public static DoubleMath unary(Unary function) {
    return partial(function, null);
  }

  /** NULL where {@code isUndefined} holds. */
  public static DoubleMath partial(Unary function, Condition isUndefined) {
    return new DoubleMath((x, unused) -> function.applyAsDouble(x), isUndefined);
  }

  public static DoubleMath binary(Binary function) {
    return new DoubleMath(function, null);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    RowStates states = RowStates.of(rows, scratch, arguments);
    double[] a = Operand.doubles(arguments[0], scratch);
    double[] b = arguments.length == 2 ? Operand.doubles(arguments[1], scratch) : a;
    for (int i = 0; i < rows; i++) {
      if (isUndefined != null && isUndefined.test(a[i])) {
        states.mark(i, Validity.NULL);
      } else if (states.isValid(i)) {
        a[i] = function.applyAsDouble(a[i], b[i]);
      }
    }
    return narrowed(a, states, scratch);
  }
}
