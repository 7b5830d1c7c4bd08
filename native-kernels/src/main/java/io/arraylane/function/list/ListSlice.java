package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** Spark's {@code slice}, as views: from a start that counts from 1 or from the end, so many. */
public final class ListSlice extends BatchFunction {
  private static final long serialVersionUID = 1L;

  public ListSlice(ValueType type) {
    super(type);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch, arguments);
    SequenceVector lists = (SequenceVector) Gather.expand(arguments[0], scratch);
    long[] firsts = Operand.longs(arguments[1], scratch);
    long[] lengths = Operand.longs(arguments[2], scratch);
    int[] starts = scratch.ints(rows);
    int[] sizes = scratch.ints(rows);
    for (int row = 0; row < rows; row++) {
      states.mark(row, firsts[row] == 0 || lengths[row] < 0 ? Validity.FAILED : Validity.VALID);
      if (states.isValid(row)) {
        int size = lists.size(row);
        long skipped = firsts[row] < 0 ? size + firsts[row] : firsts[row] - 1;
        int from = skipped < 0 || skipped > size ? size : (int) skipped;
        starts[row] = lists.start(row) + from;
        sizes[row] = (int) Math.min(lengths[row], size - from);
      }
    }
    return new ListViewVector(lists.elements(), starts, sizes, 0, rows, states.validity());
  }
}
