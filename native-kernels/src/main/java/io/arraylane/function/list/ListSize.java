package io.arraylane.function.list;

import io.arraylane.eval.FlatFunction;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueVector;

/** The number of elements in each list. */
public final class ListSize extends FlatFunction {
  public ListSize() {
    super(Primitive.INT);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    SequenceVector lists = (SequenceVector) arguments[0];
    states.begin(rows, lists);
    int[] out = output.ints(rows);
    for (int row = 0; row < rows; row++) {
      out[row] = lists.size(row);
    }
    return finish(rows);
  }
}
