package io.arraylane.function.scalar;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.kernel.Elementwise;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** An IEEE operator on FLOAT or DOUBLE. A constant operand is read once, not copied to each row. */
public final class FloatingArithmetic extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final Elementwise.Operator operator;
  private final Kernels kernels;

  public FloatingArithmetic(Elementwise.Operator operator, Primitive type, Kernels kernels) {
    super(type);
    this.operator = operator;
    this.kernels = kernels;
  }

  @Override
  protected FlatVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    Validity validity = RowStates.inherited(rows, scratch, arguments);
    return new FlatVector(primitive, values(rows, arguments, scratch), 0, rows, validity);
  }

  Object values(int rows, ValueVector[] arguments, Scratch scratch) {
    Object out = scratch.array(primitive, rows);
    Elementwise elementwise = kernels.elementwise();
    ValueVector last = arguments[arguments.length - 1];
    FlatVector a = Operand.flat(arguments[0]);
    FlatVector b = Operand.flat(last);
    int aStep = arguments[0] instanceof ConstantVector ? 0 : 1;
    int bStep = last instanceof ConstantVector ? 0 : 1;
    if (a.values() instanceof float[] x && b.values() instanceof float[] y) {
      elementwise.apply(operator, x, a.offset(), aStep, y, b.offset(), bStep, (float[]) out, rows);
    } else {
      double[] x = (double[]) a.values();
      double[] y = (double[]) b.values();
      elementwise.apply(operator, x, a.offset(), aStep, y, b.offset(), bStep, (double[]) out, rows);
    }
    return out;
  }
}
