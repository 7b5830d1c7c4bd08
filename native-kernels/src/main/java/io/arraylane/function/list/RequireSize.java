package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** Its argument, with each list of another size in the state {@code onMismatch}. */
public final class RequireSize extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final int size;
  private final byte onMismatch;

  public RequireSize(ValueType type, int size, byte onMismatch) {
    super(type);
    this.size = size;
    this.onMismatch = onMismatch;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    SequenceVector lists = (SequenceVector) arguments[0];
    if (lists instanceof FixedSizeListVector fixed && fixed.width() == size) {
      return lists;
    }
    RowStates states = RowStates.of(rows, scratch, lists);
    for (int row = 0; row < rows; row++) {
      if (lists.size(row) != size) {
        states.mark(row, onMismatch);
      }
    }
    return lists.withValidity(states.validity());
  }
}
