package io.arraylane.lambda;

import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Stride;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/**
 * Evaluates a lambda's body over the elements of a batch's lists, one {@link Run} at a time, and
 * hands the values to a {@link Sink}. For one thread.
 */
final class ElementWalker {
  private final LambdaBody body;
  private final Sink sink;
  private final boolean usesIndex;
  private final SequenceVector[] lists;
  private final ValueVector[] parameters;
  private final ValueVector[] captures;
  private final Run run = new Run();
  private final RowStates states = new RowStates();
  private final Stride stride = new Stride(Run.MAX_LENGTH);

  ElementWalker(int listCount, int captureCount, LambdaBody body, Sink sink) {
    this.body = body;
    this.sink = sink;
    usesIndex = body.uses(listCount);
    lists = new SequenceVector[listCount];
    parameters = new ValueVector[listCount + 1];
    captures = new ValueVector[captureCount];
  }

  /** The arguments are the lists, then the captures. A row is NULL if any of its lists is. */
  ValueVector walk(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    states.begin(rows, scratch);
    for (int list = 0; list < lists.length; list++) {
      states.inherit(arguments[list]);
      lists[list] = (SequenceVector) Gather.expand(arguments[list], scratch);
    }
    int[] sizes = countInvocations(scratch);
    sink.begin(arguments, lists, sizes, states, scratch);
    run.start(lists, sizes, rows, scratch);

    int mark = scratch.mark();
    while (run.advance(stride.rows())) {
      workspace.checkCancelled();
      ValueVector values = evaluateRun(arguments, workspace);
      if (values != null) {
        sink.accept(run, values);
      }
      scratch.release(mark);
    }
    return sink.finish();
  }

  private int[] countInvocations(Scratch scratch) {
    int[] sizes = scratch.ints(states.rows());
    for (int row = 0; row < states.rows(); row++) {
      int size = 0;
      for (int list = 0; list < lists.length && states.isValid(row); list++) {
        size = Math.max(size, lists[list].size(row));
      }
      sizes[row] = size;
    }
    return sizes;
  }

  /** Null if the run made too much. It is then walked again, in shorter runs. */
  private ValueVector evaluateRun(ValueVector[] arguments, Workspace workspace) {
    bind(arguments, workspace.scratch());
    try {
      ValueVector values = body.evaluate(run.length(), parameters, captures, workspace);
      stride.succeeded();
      return values;
    } catch (OversizedBatch tooMany) {
      stride.wasTooMany(run.length());
      run.rewind();
      return null;
    }
  }

  /** Gives each parameter and capture a row for each invocation of the run. */
  private void bind(ValueVector[] arguments, Scratch scratch) {
    int length = run.length();
    for (int list = 0; list < lists.length; list++) {
      parameters[list] =
          Gather.take(lists[list].elements(), run.elementPositions(lists[list]), scratch);
    }
    if (usesIndex) {
      int[] indices = run.localIndices().toArray(scratch);
      parameters[lists.length] =
          new FlatVector(Primitive.INT, indices, 0, length, Validity.ALL_VALID);
    }
    for (int capture = 0; capture < captures.length; capture++) {
      ValueVector perRow = arguments[lists.length + capture];
      captures[capture] =
          perRow instanceof ConstantVector
              ? perRow.slice(0, length)
              : Gather.take(perRow, run.parentIndices(), scratch);
    }
  }
}
