package io.arraylane.function.list;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import java.util.function.IntUnaryOperator;

/** Lays out a result whose lists have lengths that are known before their elements are. */
final class ListLengths {
  private ListLengths() {}

  /**
   * The offsets of the lists. A row that is not valid has no elements.
   *
   * @param size that the result's type declares, or {@code ANY_SIZE}. A row of another size fails.
   */
  static int[] toOffsets(IntUnaryOperator lengthOf, int size, RowStates states, Scratch scratch) {
    int rows = states.rows();
    int[] offsets = scratch.ints(rows + 1);
    offsets[0] = 0;
    for (int row = 0; row < rows; row++) {
      int length = states.isValid(row) ? lengthOf.applyAsInt(row) : 0;
      require(size, length, states, row);
      long end = (long) offsets[row] + (states.isValid(row) ? length : 0);
      OversizedBatch.check(rows, end);
      offsets[row + 1] = (int) end;
    }
    return offsets;
  }

  static void require(int size, int length, RowStates states, int row) {
    if (size != ANY_SIZE && length != size) {
      states.mark(row, Validity.FAILED);
    }
  }
}
