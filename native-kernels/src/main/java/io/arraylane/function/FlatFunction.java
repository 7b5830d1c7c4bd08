package io.arraylane.function;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;

/** A function with a primitive result, and the scratch that such functions share the shape of. */
abstract class FlatFunction extends BatchFunction {
  final Primitive primitive;
  final RowStates states = new RowStates();
  final Lanes left = new Lanes();
  final Lanes right = new Lanes();
  final Buffer output = new Buffer();

  FlatFunction(Primitive primitive) {
    super(ValueType.of(primitive));
    this.primitive = primitive;
  }

  /** The result, once its values are in {@link #output}. */
  final FlatVector finish(int rows) {
    return new FlatVector(primitive, output.reserve(primitive, rows), 0, rows, states.validity());
  }

  /** The result from integers, or from the bits that {@link Lanes#bits} gives. */
  final FlatVector finish(long[] values, int rows) {
    Lanes.narrow(values, primitive, output.reserve(primitive, rows), rows);
    return finish(rows);
  }

  final FlatVector finish(double[] values, int rows) {
    if (primitive == Primitive.FLOAT) {
      Lanes.narrow(values, output.floats(rows), rows);
      return finish(rows);
    }
    return new FlatVector(primitive, values, 0, rows, states.validity());
  }
}
