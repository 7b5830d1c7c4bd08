package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** One element of each list, by an index of any integer type. */
public final class Subscript extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final boolean oneBased;
  private final byte atZero;
  private final byte outOfRange;

  private Subscript(ValueType element, boolean oneBased, byte atZero, byte outOfRange) {
    super(element);
    this.oneBased = oneBased;
    this.atZero = atZero;
    this.outOfRange = outOfRange;
  }

  /** {@code outOfRange} is the state of a row that has no such element. */
  public static Subscript fromZero(ValueType element, byte outOfRange) {
    return new Subscript(element, false, outOfRange, outOfRange);
  }

  /** A negative index counts from the end, and index 0 gives the state {@code atZero}. */
  public static Subscript fromOne(ValueType element, byte atZero, byte outOfRange) {
    return new Subscript(element, true, atZero, outOfRange);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch, arguments);
    SequenceVector lists = (SequenceVector) Gather.expand(arguments[0], scratch);
    long[] indices = Operand.longs(arguments[1], scratch);
    int[] positions = scratch.ints(rows);
    for (int row = 0; row < rows; row++) {
      positions[row] =
          states.isValid(row) ? position(lists, row, (int) indices[row]) : -states.state(row);
    }
    return Gather.take(lists.elements(), positions, rows, scratch);
  }

  /** As {@link Gather} takes it: the negated state, for a row that has no element. */
  private int position(SequenceVector lists, int row, int index) {
    if (oneBased && index == 0) {
      return -atZero;
    }
    int size = lists.size(row);
    int local = !oneBased ? index : index > 0 ? index - 1 : size + index;
    return local >= 0 && local < size ? lists.start(row) + local : -outOfRange;
  }
}
