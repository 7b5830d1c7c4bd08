package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Primitive;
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

  /** The elements for which the lambda is true. */
  public static ListLambda filter(ValueType lists, int captureCount, LambdaBody body) {
    return new ListLambda(lists, 1, captureCount, body, unused -> new FilterSink());
  }

  /**
   * {@code exists}, which a true value decides, or {@code forall}, which a false one does.
   *
   * @param heedsNulls whether a NULL value makes an undecided row NULL
   */
  public static ListLambda quantifier(
      boolean decisive, boolean heedsNulls, int captureCount, LambdaBody body) {
    return new ListLambda(
        body.type(), 1, captureCount, body, unused -> new QuantifierSink(decisive, heedsNulls));
  }

  /**
   * A start plus each of the lambda's values in turn, as a list of one. The start is the last
   * capture, and is FLOAT or DOUBLE; the values are no wider.
   *
   * @param skipsAfterNull whether the lambda counts as not evaluated once the sum is NULL
   */
  public static ListLambda sum(
      Primitive type, boolean skipsAfterNull, int listCount, int captureCount, LambdaBody body) {
    return new ListLambda(
        new ValueType(type, 1),
        listCount,
        captureCount,
        body,
        unused -> new SumSink(type, skipsAfterNull));
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    return workspace.stateOf(this, ListLambda::newWalker).walk(rows, arguments, workspace);
  }

  private ElementWalker newWalker() {
    return new ElementWalker(listCount, captureCount, body, sinks.create(body.type()));
  }
}
