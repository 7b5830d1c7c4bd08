package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/** The indexes, from 1, of each list's elements in sorted order. Ties keep their order. */
public final class ArgSort extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final boolean descending;
  private final boolean nullsFirst;
  private final int size;

  /** {@code size} is that of each result, or {@code ANY_SIZE}. */
  public ArgSort(boolean descending, boolean nullsFirst, int size) {
    super(ValueType.of(Primitive.LONG).list());
    this.descending = descending;
    this.nullsFirst = nullsFirst;
    this.size = size;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    SequenceVector lists = (SequenceVector) arguments[0];
    FlatVector elements = (FlatVector) lists.elements();
    RowStates states = RowStates.of(rows, scratch, lists);
    int[] offsets = ListLengths.toOffsets(lists::size, size, states, scratch);
    long[] out = scratch.longs(offsets[rows]);
    for (int row = 0; row < rows; row++) {
      if (offsets[row + 1] > offsets[row]) {
        int mark = scratch.mark();
        sort(elements.slice(lists.start(row), lists.size(row)), out, offsets[row], scratch);
        scratch.release(mark);
      }
    }
    FlatVector indexes = new FlatVector(Primitive.LONG, out, 0, offsets[rows], Validity.ALL_VALID);
    return new ListVector(indexes, offsets, 0, rows, states.validity());
  }

  /** Java sorts no pairs of primitives, so this sorts the keys, and then looks each one up. */
  private void sort(FlatVector list, long[] out, int from, Scratch scratch) {
    int length = list.rows();
    long[] keys = Operand.sortKeys(list, scratch);
    long[] sorted = scratch.longs(length);
    int count = 0;
    for (int i = 0; i < length; i++) {
      keys[i] = descending ? ~keys[i] : keys[i];
      if (list.validity().isValid(i)) {
        sorted[count++] = keys[i];
      }
    }
    Arrays.sort(sorted, 0, count);
    int[] tiesPlaced = scratch.ints(count);
    Arrays.fill(tiesPlaced, 0, count, 0);
    int firstValue = nullsFirst ? from + length - count : from;
    int nextNull = nullsFirst ? from : from + count;
    for (int i = 0; i < length; i++) {
      if (list.validity().isValid(i)) {
        int rank = firstPosition(keys[i], sorted, count);
        out[firstValue + rank + tiesPlaced[rank]++] = i + 1L;
      } else {
        out[nextNull++] = i + 1L;
      }
    }
  }

  /** Of a key that is among the sorted ones. A branch here would be mispredicted half the time. */
  private static int firstPosition(long key, long[] sorted, int count) {
    int low = 0;
    for (int left = count; left > 1; left -= left / 2) {
      low += Operand.isLess(sorted[low + left / 2 - 1], key) * (left / 2);
    }
    return low;
  }
}
