package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/**
 * A function that invokes a lambda on the elements of one list or several. The {@link
 * ElementWalker} makes the invocations, and a {@link Sink} turns their values into the result.
 *
 * <p>The arguments are the lists, then the captures. The body's parameters are an element of each
 * list, then the 0-based index. Of several lists, the shorter are padded with NULL.
 */
public final class ListLambda extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final int listCount;
  private final int captureCount;
  private final LambdaBody body;
  private final Sink.Factory sinks;

  private ListLambda(
      ValueType type, int listCount, int captureCount, LambdaBody body, Sink.Factory sinks) {
    super(type);
    this.listCount = listCount;
    this.captureCount = captureCount;
    this.body = body;
    this.sinks = sinks;
  }

  /** The list of the lambda's values: {@code transform}, or {@code zip_with} for two lists. */
  public static ListLambda transform(int listCount, int captureCount, LambdaBody body) {
    return new ListLambda(body.type().list(), listCount, captureCount, body, TransformSink::new);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    return workspace.stateOf(this, ListLambda::newWalker).walk(rows, arguments, workspace);
  }

  private ElementWalker newWalker() {
    return new ElementWalker(listCount, captureCount, body, sinks.create(body.type()));
  }
}
