package io.arraylane.lowering;

import io.arraylane.function.Call;
import io.arraylane.function.Verdict;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;

/**
 * A Spark expression, translated into batch functions.
 *
 * @param inputs the body's parameters: columns, or values that Spark computes
 */
public record Lowering(LambdaBody body, List<Expression> inputs) implements Serializable {
  public static Verdict<Lowering> forBatches(Expression expression, Kernels kernels) {
    return new Lowerer(true, kernels).lower(expression);
  }

  public static Verdict<Lowering> forRows(Expression expression, Kernels kernels) {
    return new Lowerer(false, kernels).lower(expression);
  }

  /** Whether a batch pays for this node, ours or Spark's. Other nodes only come along with one. */
  public static boolean isWorthABatch(Expression node) {
    return Call.isWorthABatch(node) || SparkForms.isWorthABatch(node);
  }

  /** Whether the core gains on Spark for this node, even with one row at a time. */
  static boolean gainsByRow(Expression node) {
    return isLambda(node) || (node instanceof Call call && call.function().absorbsArguments(call));
  }

  /** Whether the node has a lambda that we can apply to a whole list at once. */
  static boolean isLambda(Expression node) {
    return node instanceof HigherOrderFunction && isWorthABatch(node);
  }
}
