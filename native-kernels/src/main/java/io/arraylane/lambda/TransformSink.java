package io.arraylane.lambda;

import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;

/**
 * Collects the lambda's values into lists that have the layout of the input. A row fails if any of
 * its invocations does.
 */
final class TransformSink implements Sink {
  private static final int RAGGED = -1;

  private final VectorBuilder elements;

  private RowStates states;
  private int[] sizes;
  // Row r's values go to the elements from offsets[r].
  private int[] offsets;
  private int width;
  private boolean makesViews;

  TransformSink(ValueType element) {
    elements = new VectorBuilder(element);
  }

  @Override
  public void begin(
      ValueVector[] arguments,
      SequenceVector[] lists,
      int[] rowSizes,
      RowStates rowStates,
      Scratch scratch) {
    states = rowStates;
    sizes = rowSizes;
    width =
        lists.length == 1 && lists[0] instanceof FixedSizeListVector fixed ? fixed.width() : RAGGED;
    makesViews = lists[0] instanceof ListViewVector;
    int rows = states.rows();
    offsets = scratch.ints(rows + 1);
    long total = 0;
    for (int row = 0; row < rows; row++) {
      offsets[row] = (int) total;
      total += width == RAGGED ? sizes[row] : width;
    }
    OversizedBatch.check(rows, total);
    offsets[rows] = (int) total;
    elements.begin(offsets[rows], scratch);
  }

  /** Neighbouring pieces are copied as one, unless the slots of a fixed-size NULL row part them. */
  @Override
  public void accept(Run run, ValueVector values) {
    boolean anyFailed = RowStates.hasFailure(values);
    int copied = 0;
    int at = 0;
    for (int piece = 0; piece < run.pieces(); piece++) {
      int place = offsets[run.row(piece)] + run.localStart(piece);
      if (place != elements.rows() + at - copied) {
        append(values, copied, at);
        copied = at;
        padTo(place);
      }
      int end = at + run.length(piece);
      for (; anyFailed && at < end; at++) {
        if (values.state(at) == Validity.FAILED) {
          states.mark(run.row(piece), Validity.FAILED);
        }
      }
      at = end;
    }
    append(values, copied, at);
  }

  @Override
  public ValueVector finish() {
    int rows = states.rows();
    padTo(offsets[rows]);
    if (width != RAGGED) {
      return new FixedSizeListVector(elements.build(), width, rows, states.validity());
    }
    return makesViews
        ? new ListViewVector(elements.build(), offsets, sizes, 0, rows, states.validity())
        : new ListVector(elements.build(), offsets, 0, rows, states.validity());
  }

  private void append(ValueVector values, int from, int to) {
    if (!elements.type().isList()) {
      elements.append(values, from, to - from);
      return;
    }
    // Many views may share one large list, so the limit is checked before all are copied.
    for (int at = from; at < to; at++) {
      elements.append(values, at, 1);
      OversizedBatch.check(states.rows(), elements.totalRows());
    }
  }

  private void padTo(int place) {
    elements.endRows(place - elements.rows(), Validity.VALID);
  }
}
