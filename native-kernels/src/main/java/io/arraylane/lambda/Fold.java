package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.util.Arrays;

/**
 * Folds each list in order. Each step depends on the last, so the lanes run across rows: step i
 * evaluates the body once, for element i of every list that has one.
 *
 * <p>The arguments are the list, the captures and then the start, if it is not the first element.
 * The body's parameters are the running value, the element and its index. The result is a list of
 * the one final value, which so tells a NULL value from a NULL list.
 */
public final class Fold extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final int captureCount;
  private final LambdaBody body;

  public Fold(int captureCount, LambdaBody body) {
    super(body.type().list());
    this.captureCount = captureCount;
    this.body = body;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    SequenceVector lists = (SequenceVector) Gather.expand(arguments[0], scratch);
    RowStates states = RowStates.of(rows, scratch, lists);
    boolean hasStart = arguments.length > 1 + captureCount;
    for (int row = 0; row < rows; row++) {
      boolean lacksStart =
          hasStart
              ? arguments[arguments.length - 1].state(row) == Validity.FAILED
              : states.isValid(row) && lists.size(row) == 0;
      states.mark(row, lacksStart ? Validity.FAILED : Validity.VALID);
    }
    // With the longest first, the rows that are still at work are always a prefix.
    int[] order = scratch.ints(rows);
    int live = longestFirst(lists, states, order, scratch);
    int[] places = scratch.ints(rows);
    Arrays.fill(places, 0, rows, Gather.NULL_POSITION);
    VectorBuilder finished = new VectorBuilder(body.type());
    finished.begin(live, scratch);
    Selection sorted = Selection.of(order, live);
    ValueVector[] captures = new ValueVector[captureCount];
    Arrays.setAll(captures, i -> Gather.take(arguments[1 + i], sorted, scratch));
    int[] starts = scratch.ints(live);
    for (int i = 0; i < live; i++) {
      starts[i] = lists.start(order[i]);
    }
    int mark = scratch.mark();
    ValueVector running =
        hasStart
            ? Gather.take(arguments[arguments.length - 1], sorted, scratch)
            : elements(lists, starts, live, 0, scratch);
    for (int index = hasStart ? 0 : 1; live > 0; index++) {
      for (; live > 0 && lists.size(order[live - 1]) == index; live--) {
        places[order[live - 1]] = finished.rows();
        finished.append(running, live - 1, 1);
        OversizedBatch.check(rows, finished.totalRows());
      }
      if (live > 0) {
        workspace.checkCancelled();
        ValueVector[] parameters = {
          running.slice(0, live),
          elements(lists, starts, live, index, scratch),
          constant(index, live)
        };
        for (int i = 0; i < captureCount; i++) {
          captures[i] = captures[i].slice(0, live);
        }
        running = body.evaluate(live, parameters, captures, workspace);
        noteFailures(running, order, states);
        scratch.releaseAllBut(mark, running);
      }
    }
    return new FixedSizeListVector(
        Gather.take(finished.build(), places, rows, scratch), 1, rows, states.validity());
  }

  /** Returns how many rows are valid. */
  private static int longestFirst(
      SequenceVector lists, RowStates states, int[] order, Scratch scratch) {
    long[] keys = scratch.longs(states.rows());
    int count = 0;
    for (int row = 0; row < states.rows(); row++) {
      if (states.isValid(row)) {
        keys[count++] = (long) -lists.size(row) << Integer.SIZE | row;
      }
    }
    Arrays.sort(keys, 0, count);
    for (int i = 0; i < count; i++) {
      order[i] = (int) keys[i];
    }
    return count;
  }

  private static ValueVector elements(
      SequenceVector lists, int[] starts, int count, int index, Scratch scratch) {
    int[] positions = scratch.ints(count);
    for (int i = 0; i < count; i++) {
      positions[i] = starts[i] + index;
    }
    return Gather.take(lists.elements(), positions, count, scratch);
  }

  private static ValueVector constant(int index, int rows) {
    return new ConstantVector(FlatVector.of(Primitive.INT, new int[] {index}), rows);
  }

  /** A later step may ignore the running value, but Spark would never have reached it. */
  private static void noteFailures(ValueVector values, int[] order, RowStates states) {
    if (RowStates.hasFailure(values)) {
      for (int i = 0; i < values.rows(); i++) {
        states.mark(
            order[i], values.state(i) == Validity.FAILED ? Validity.FAILED : Validity.VALID);
      }
    }
  }
}
