package io.arraylane.function.list;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueVector;

/** The number of elements in each list. */
public final class ListSize extends FlatFunction {
  private static final long serialVersionUID = 1L;

  public ListSize() {
    super(Primitive.INT);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    SequenceVector lists = (SequenceVector) arguments[0];
    RowStates states = RowStates.of(rows, scratch, lists);
    int[] out = scratch.ints(rows);
    for (int row = 0; row < rows; row++) {
      out[row] = lists.size(row);
    }
    return result(out, states);
  }
}
