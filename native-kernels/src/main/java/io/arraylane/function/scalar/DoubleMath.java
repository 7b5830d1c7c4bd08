package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** Calls Java's own function for each value: SIMD versions would change the last bits. */
public final class DoubleMath extends FlatFunction {
  private final DoubleBinaryOperator function;
  private final DoublePredicate isUndefined;

  private DoubleMath(DoubleBinaryOperator function, DoublePredicate isUndefined) {
    super(Primitive.DOUBLE);
    this.function = function;
    this.isUndefined = isUndefined;
  }

  public static DoubleMath unary(DoubleUnaryOperator function) {
    return partial(function, null);
  }

  /** NULL where {@code isUndefined} holds. */
  public static DoubleMath partial(DoubleUnaryOperator function, DoublePredicate isUndefined) {
    return new DoubleMath((x, unused) -> function.applyAsDouble(x), isUndefined);
  }

  public static DoubleMath binary(DoubleBinaryOperator function) {
    return new DoubleMath(function, null);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    states.begin(rows, arguments);
    double[] a = left.doubles(arguments[0]);
    double[] b = arguments.length == 2 ? right.doubles(arguments[1]) : a;
    for (int i = 0; i < rows; i++) {
      if (isUndefined != null && isUndefined.test(a[i])) {
        states.mark(i, Validity.NULL);
      } else if (states.isValid(i)) {
        a[i] = function.applyAsDouble(a[i], b[i]);
      }
    }
    return finish(a, rows);
  }
}
