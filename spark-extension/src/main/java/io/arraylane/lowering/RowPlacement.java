package io.arraylane.lowering;

import io.arraylane.function.Call;
import io.arraylane.function.Verdict;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/** Prepares an expression that stays in one of Spark's row operators. */
public final class RowPlacement {
  // Spark's own lambdas stay with Spark for shorter lists, which would not repay the setup.
  private static final Literal LEAST_SIZE = new Literal(16, DataTypes.IntegerType);

  private final String obstacle;
  private final boolean takesSparksLambdas;
  private final Kernels kernels;

  /** {@code obstacle} is why a call that could run in batches does not, here. */
  public RowPlacement(String obstacle, boolean takesSparksLambdas, Kernels kernels) {
    this.obstacle = obstacle;
    this.takesSparksLambdas = takesSparksLambdas;
    this.kernels = kernels;
  }

  /** For an expression within another, which EXPLAIN never shows, so it needs no reason. */
  public static Expression inside(Expression input, Kernels kernels) {
    return new RowPlacement("", false, kernels).rewrite(input);
  }

  /** Whether the node is the result of an earlier {@link #rewrite}. */
  public static boolean isPlaced(Expression node) {
    return node instanceof ByRow
        || node instanceof Vectorized
        || (node instanceof If choice && choice.trueValue() instanceof Vectorized);
  }

  /** Vectorises lambdas, and notes on each costly call of ours why it runs by row. */
  public Expression rewrite(Expression node) {
    if (isPlaced(node) || !Trees.any(node, Lowering::isWorthABatch)) {
      return node;
    }
    boolean isOurs = Trees.any(node, Call::isWorthABatch);
    String reason = null;
    if (!(node instanceof NamedExpression)
        && Trees.any(node, Lowering::gainsByRow)
        && (isOurs || takesSparksLambdas)) {
      Verdict<Lowering> verdict = Lowering.forRows(node, kernels);
      reason = verdict.obstacle().orElse(null);
      if (verdict instanceof Verdict.Taken<Lowering> taken && runsALambda(node, taken.value())) {
        Lowering lowered = taken.value();
        return isOurs
            ? new ByRow(Vectorized.of(node, lowered, kernels), whyNotBatches(node))
            : forLongLists(node, lowered);
      }
    }
    Expression rewritten = Trees.mapChildren(node, this::rewrite);
    if (!Call.isWorthABatch(node)) {
      return rewritten;
    } else if (Lowering.isLambda(node)) {
      return new ByRow(
          rewritten,
          "Spark evaluates the lambda, as " + (reason == null ? whyNotBatches(node) : reason));
    }
    return new ByRow(rewritten, whyNotBatches(node));
  }

  /** False if the lambda became an input: Spark would still evaluate it, and EXPLAIN not say so. */
  private static boolean runsALambda(Expression node, Lowering lowered) {
    return Lowering.gainsByRow(node)
        ? !lowered.inputs().contains(node)
        : lowered.inputs().stream().noneMatch(input -> Trees.any(input, Lowering::gainsByRow));
  }

  /** Chooses for each row, by the length of the first list that the node reads. */
  private Expression forLongLists(Expression node, Lowering lowered) {
    return lowered.inputs().stream()
        .filter(input -> input instanceof Attribute && input.dataType() instanceof ArrayType)
        .findFirst()
        .<Expression>map(
            list ->
                new If(
                    new GreaterThanOrEqual(new Size(list, false), LEAST_SIZE),
                    Vectorized.of(node, lowered, kernels),
                    node))
        .orElse(node);
  }

  private String whyNotBatches(Expression node) {
    return Lowering.forBatches(node, kernels).obstacle().orElse(obstacle);
  }
}
