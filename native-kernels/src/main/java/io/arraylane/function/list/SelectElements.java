package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/**
 * The elements of each list at a list of indexes, which count from 1. An index that is out of range
 * gives a NULL element, and a NULL index fails the row.
 */
public final class SelectElements extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final int size;

  /** {@code size} is that of each result, or {@code ANY_SIZE}. */
  public SelectElements(ValueType type, int size) {
    super(type);
    this.size = size;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch, arguments);
    SequenceVector lists = (SequenceVector) Gather.expand(arguments[0], scratch);
    SequenceVector indexLists = (SequenceVector) Gather.expand(arguments[1], scratch);
    FlatVector indexes = (FlatVector) indexLists.elements();
    for (int row = 0; row < rows; row++) {
      if (states.isValid(row)
          && !indexes.validity().isValid(indexLists.start(row), indexLists.size(row))) {
        states.mark(row, Validity.FAILED);
      }
    }
    int[] offsets = ListLengths.toOffsets(indexLists::size, size, states, scratch);
    int[] positions = scratch.ints(offsets[rows]);
    for (int row = 0; row < rows; row++) {
      if (!states.isValid(row)) {
        continue;
      }
      int start = lists.start(row);
      int length = lists.size(row);
      int next = indexLists.start(row);
      for (int at = offsets[row]; at < offsets[row + 1]; at++) {
        long index = indexes.longAt(next++);
        positions[at] =
            index >= 1 && index <= length ? start + (int) index - 1 : Gather.NULL_POSITION;
      }
    }
    ValueVector picked = Gather.take(lists.elements(), positions, offsets[rows], scratch);
    return new ListVector(picked, offsets, 0, rows, states.validity());
  }
}
