package io.arraylane.lowering;

import io.arraylane.function.EmbeddingFunction;
import io.arraylane.function.ListTransform;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ZipWith;

/** What came of translating a Spark expression for the vector core. */
public sealed interface Lowering {
  /** Parameter i of the body is {@code inputs.get(i)}: a column, or a value that Spark computes. */
  record Lowered(LambdaBody body, List<Expression> inputs) implements Lowering {}

  /** The reason is for users, and EXPLAIN shows it. */
  record Declined(String reason) implements Lowering {}

  /** For one thread: the body owns its scratch memory. */
  static Lowering forBatches(Expression expression, Kernels kernels) {
    return new Lowerer(true, kernels).lower(expression);
  }

  static Lowering forRows(Expression expression, Kernels kernels) {
    return new Lowerer(false, kernels).lower(expression);
  }

  /** Whether the node is a lambda that the core can apply: ours, or Spark's own. */
  static boolean isLambda(Expression node) {
    return node instanceof ListTransform
        || node instanceof ArrayTransform
        || node instanceof ZipWith;
  }

  /** Whether the core is quicker than Spark at this node. The rest only come along. */
  static boolean isWorthwhile(Expression node) {
    return node instanceof EmbeddingFunction || isLambda(node);
  }
}
