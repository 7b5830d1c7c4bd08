package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Stride;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.util.Arrays;

/**
 * Applies a lambda to the flattened elements of lists, and rebuilds the lists in their own layout.
 *
 * <p>The arguments are the lists, then the captures. The body's parameters are an element of each
 * list, then the 0-based index. Of several lists, the shorter are padded with NULL. A row fails if
 * any of its invocations does.
 */
public final class ListTransformFunction extends BatchFunction {
  private final int listCount;
  private final LambdaBody body;
  private final boolean usesIndex;
  private final Runnable checkCancelled;

  private final SequenceVector[] lists;
  private final ValueVector[] parameters;
  private final ValueVector[] captures;
  private final Gather[] constantLists;
  private final Gather[] spreaders;
  private final Run run = new Run();
  private final Stride stride = new Stride(Run.MAX_LENGTH);
  private final RowStates states = new RowStates();
  private final Buffer sizeScratch = new Buffer();
  private final Buffer offsetScratch = new Buffer();
  private final Buffer indexScratch = new Buffer();
  private final VectorBuilder results;

  /** {@code checkCancelled} is called between runs, and throws to abandon the work. */
  public ListTransformFunction(
      int listCount, int captureCount, LambdaBody body, Runnable checkCancelled) {
    super(body.type().list());
    this.listCount = listCount;
    this.body = body;
    this.checkCancelled = checkCancelled;
    usesIndex = body.uses(listCount);
    lists = new SequenceVector[listCount];
    parameters = new ValueVector[listCount + 1];
    captures = new ValueVector[captureCount];
    constantLists = new Gather[listCount];
    spreaders = new Gather[listCount + captureCount];
    Arrays.setAll(constantLists, unused -> new Gather());
    Arrays.setAll(spreaders, unused -> new Gather());
    results = new VectorBuilder(body.type());
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    states.begin(rows);
    for (int list = 0; list < listCount; list++) {
      states.inherit(arguments[list]);
      lists[list] = (SequenceVector) constantLists[list].expand(arguments[list]);
    }
    int width = listCount == 1 && lists[0] instanceof FixedSizeListVector each ? each.width() : -1;
    int[] sizes = sizeScratch.ints(rows);
    int[] offsets = offsetScratch.ints(rows + 1);
    measure(rows, width, sizes, offsets);

    results.clear();
    run.start(lists, sizes, rows);
    while (run.advance(stride.rows())) {
      checkCancelled.run();
      ValueVector values;
      try {
        values = evaluateRun(arguments);
      } catch (OversizedBatch tooMany) {
        stride.wasTooMany(run.length());
        run.rewind();
        continue;
      }
      stride.succeeded();
      store(values, offsets, rows);
    }
    padTo(offsets[rows]);

    if (width >= 0) {
      return new FixedSizeListVector(results.build(), width, rows, states.validity());
    }
    return lists[0] instanceof ListViewVector
        ? new ListViewVector(results.build(), offsets, sizes, 0, rows, states.validity())
        : new ListVector(results.build(), offsets, 0, rows, states.validity());
  }

  /** How many invocations each row has, and where its results go. */
  private void measure(int rows, int width, int[] sizes, int[] offsets) {
    long total = 0;
    for (int row = 0; row < rows; row++) {
      int size = 0;
      for (int list = 0; list < listCount && states.isValid(row); list++) {
        size = Math.max(size, lists[list].size(row));
      }
      sizes[row] = size;
      offsets[row] = (int) total;
      total += width >= 0 ? width : size;
    }
    OversizedBatch.check(rows, total);
    offsets[rows] = (int) total;
  }

  private ValueVector evaluateRun(ValueVector[] arguments) {
    int length = run.length();
    for (int list = 0; list < listCount; list++) {
      parameters[list] =
          spreaders[list].take(lists[list].elements(), run.elementPositions(lists[list]));
    }
    if (usesIndex) {
      int[] indices = run.localIndices().writeTo(indexScratch);
      parameters[listCount] = new FlatVector(Primitive.INT, indices, 0, length, Validity.ALL_VALID);
    }
    for (int capture = 0; capture < captures.length; capture++) {
      ValueVector perRow = arguments[listCount + capture];
      captures[capture] =
          perRow instanceof ConstantVector
              ? perRow.slice(0, length)
              : spreaders[listCount + capture].take(perRow, run.parentIndices());
    }
    return body.evaluate(length, parameters, captures);
  }

  /** Copies a run's values to their places, around the slots that fixed-size NULL rows keep. */
  private void store(ValueVector values, int[] offsets, int rows) {
    boolean anyFailed = RowStates.hasFailure(values);
    int stored = 0;
    int at = 0;
    for (int piece = 0; piece < run.pieces(); piece++) {
      int place = offsets[run.row(piece)] + run.localStart(piece);
      if (place != results.rows() + at - stored) {
        append(values, stored, at, rows);
        stored = at;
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
    append(values, stored, at, rows);
  }

  private void append(ValueVector values, int from, int to, int rows) {
    if (!body.type().isList()) {
      results.append(values, from, to - from);
      return;
    }
    // Many views may share one large list, so the limit is checked before all are copied.
    for (int at = from; at < to; at++) {
      results.append(values, at, 1);
      OversizedBatch.check(rows, results.totalRows());
    }
  }

  private void padTo(int place) {
    results.endRows(place - results.rows(), Validity.VALID);
  }
}
