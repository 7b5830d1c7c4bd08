package io.arraylane.function.list;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** The index, from 0, of the element that {@link ListExtreme} gives. */
public final class ExtremeIndex extends FlatFunction {
  private static final long serialVersionUID = 1L;

  private final boolean largest;

  public ExtremeIndex(boolean largest) {
    super(Primitive.INT);
    this.largest = largest;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    SequenceVector lists = (SequenceVector) arguments[0];
    FlatVector elements = (FlatVector) lists.elements();
    RowStates states = RowStates.of(rows, scratch, lists);
    int[] out = scratch.ints(rows);
    for (int row = 0; row < rows; row++) {
      if (states.isValid(row)) {
        int best =
            ListExtreme.findInOrder(largest, elements, lists.start(row), lists.size(row), scratch);
        states.mark(row, best < 0 ? Validity.NULL : Validity.VALID);
        out[row] = best - lists.start(row);
      }
    }
    return result(out, states);
  }
}
