package io.arraylane.eval;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;

/** A function with a primitive result, and the scratch that such functions share the shape of. */
public abstract class FlatFunction extends BatchFunction {
  protected final Primitive primitive;
  protected final RowStates states = new RowStates();
  protected final Operand left = new Operand();
  protected final Operand right = new Operand();
  protected final Buffer output = new Buffer();

  protected FlatFunction(Primitive primitive) {
    super(ValueType.of(primitive));
    this.primitive = primitive;
  }

  /** The result, once its values are in {@link #output}. */
  protected final FlatVector finish(int rows) {
    return new FlatVector(primitive, output.reserve(primitive, rows), 0, rows, states.validity());
  }

  /** The result from integers, or from the bits that {@link Operand#bits} gives. */
  protected final FlatVector finish(long[] values, int rows) {
    Operand.narrow(values, primitive, output.reserve(primitive, rows), rows);
    return finish(rows);
  }

  protected final FlatVector finish(double[] values, int rows) {
    if (primitive == Primitive.FLOAT) {
      Operand.narrow(values, output.floats(rows), rows);
      return finish(rows);
    }
    return new FlatVector(primitive, values, 0, rows, states.validity());
  }
}
