package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/**
 * DuckDB's slice, of a list, a first and a last index, and perhaps a step. Both indexes are
 * included, and count from 1, or from the end if negative. With no step, the results are views.
 */
public final class SliceBetween extends BatchFunction {
  private static final long serialVersionUID = 1L;

  /** What {@link #length} gives for a step of 0 through some elements. */
  public static final int ENDLESS = -1;

  private final int size;

  /** {@code size} is that of each result, or {@code ANY_SIZE}. */
  public SliceBetween(ValueType type, int size) {
    super(type);
    this.size = size;
  }

  /** How many elements the slice takes from a list of {@code size}. */
  public static int length(int size, long first, long last, long step) {
    int span = step < 0 ? after(first, size) - at(last, size) : after(last, size) - at(first, size);
    if (span <= 0) {
      return 0;
    }
    return step == 0 ? ENDLESS : 1 + (int) Math.abs((span - 1) / step);
  }

  /** The position of the element at an index, from 0 to {@code size}. */
  private static int at(long index, int size) {
    return clamp(index < 0 ? size + index : index - 1, size);
  }

  /** The position that follows the element at an index, from 0 to {@code size}. */
  private static int after(long index, int size) {
    return clamp(index < 0 ? size + index + 1 : index, size);
  }

  private static int clamp(long position, int size) {
    return (int) Math.max(0, Math.min(position, size));
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch, arguments);
    SequenceVector lists = (SequenceVector) Gather.expand(arguments[0], scratch);
    long[] firsts = Operand.longs(arguments[1], scratch);
    long[] lasts = Operand.longs(arguments[2], scratch);
    long[] steps = arguments.length > 3 ? Operand.longs(arguments[3], scratch) : null;
    int[] starts = scratch.ints(rows);
    int[] lengths = scratch.ints(rows);
    for (int row = 0; row < rows; row++) {
      if (states.isValid(row)) {
        int whole = lists.size(row);
        long step = steps == null ? 1 : steps[row];
        starts[row] =
            lists.start(row) + (step < 0 ? after(firsts[row], whole) - 1 : at(firsts[row], whole));
        lengths[row] = length(whole, firsts[row], lasts[row], step);
        states.mark(row, lengths[row] == ENDLESS ? Validity.FAILED : Validity.VALID);
        ListLengths.require(size, lengths[row], states, row);
      }
    }
    if (steps == null) {
      return new ListViewVector(lists.elements(), starts, lengths, 0, rows, states.validity());
    }
    int[] offsets = ListLengths.toOffsets(row -> lengths[row], size, states, scratch);
    int[] positions = scratch.ints(offsets[rows]);
    for (int row = 0; row < rows; row++) {
      for (int i = 0; i < offsets[row + 1] - offsets[row]; i++) {
        positions[offsets[row] + i] = (int) (starts[row] + i * steps[row]);
      }
    }
    ValueVector picked = Gather.take(lists.elements(), positions, offsets[rows], scratch);
    return new ListVector(picked, offsets, 0, rows, states.validity());
  }
}
