package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.kernel.Elementwise;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueVector;

/** An IEEE operator on FLOAT or DOUBLE. A constant operand, such as a capture, is not spread. */
public final class FloatingArithmetic extends FlatFunction {
  private final Elementwise.Operator operator;
  private final Elementwise elementwise;

  public FloatingArithmetic(Elementwise.Operator operator, Primitive type, Kernels kernels) {
    super(type);
    this.operator = operator;
    elementwise = kernels.elementwise();
  }

  @Override
  protected FlatVector compute(int rows, ValueVector[] arguments) {
    states.begin(rows, arguments);
    ValueVector last = arguments[arguments.length - 1];
    FlatVector a = Operand.flat(arguments[0]);
    FlatVector b = Operand.flat(last);
    int aStep = arguments[0] instanceof ConstantVector ? 0 : 1;
    int bStep = last instanceof ConstantVector ? 0 : 1;
    if (a.values() instanceof float[] x && b.values() instanceof float[] y) {
      elementwise.apply(
          operator, x, a.offset(), aStep, y, b.offset(), bStep, output.floats(rows), rows);
    } else {
      double[] x = (double[]) a.values();
      double[] y = (double[]) b.values();
      elementwise.apply(
          operator, x, a.offset(), aStep, y, b.offset(), bStep, output.doubles(rows), rows);
    }
    return finish(rows);
  }
}
