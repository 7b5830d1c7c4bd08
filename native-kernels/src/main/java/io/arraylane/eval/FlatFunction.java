package io.arraylane.eval;

import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** A function whose result is a number or a boolean, and which remembers nothing between calls. */
public abstract class FlatFunction extends BatchFunction {
  private static final long serialVersionUID = 1L;

  protected final Primitive primitive;

  protected FlatFunction(Primitive primitive) {
    super(ValueType.of(primitive));
    this.primitive = primitive;
  }

  @Override
  protected final ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    return compute(rows, arguments, workspace.scratch());
  }

  protected abstract ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch);

  /** The result, from an array of its own type. */
  protected final FlatVector result(Object values, RowStates states) {
    return new FlatVector(primitive, values, 0, states.rows(), states.validity());
  }

  /** The result from integers, or from the bits that {@link Operand#bits} gives. */
  protected final FlatVector narrowed(long[] values, RowStates states, Scratch scratch) {
    if (primitive == Primitive.LONG) {
      return result(values, states);
    }
    Object out = scratch.array(primitive, states.rows());
    Operand.narrow(values, primitive, out, states.rows());
    return result(out, states);
  }

  protected final FlatVector narrowed(double[] values, RowStates states, Scratch scratch) {
    if (primitive == Primitive.DOUBLE) {
      return result(values, states);
    }
    float[] out = scratch.floats(states.rows());
    Operand.narrow(values, out, states.rows());
    return result(out, states);
  }
}
