package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Join;

/** What the rules share that find our join in plain SQL. */
final class ScoredJoins {
  private ScoredJoins() {}

  /** Whether Spark would compare every pair of rows, in a way that we can too. */
  static boolean comparesAllPairs(Join join) {
    return join.joinType() instanceof InnerLike
        && !join.isStreaming()
        && conditions(join).stream().allMatch(ScoredJoins::isPlain)
        && ExtractEquiJoinKeys.unapply(join).isEmpty();
  }

  static List<Expression> conditions(Join join) {
    return Scala.optional(join.condition()).map(Trees::conjuncts).orElse(List.of());
  }

  static boolean isPlain(Expression expression) {
    return expression.deterministic()
        && !Trees.any(
            expression,
            node ->
                node instanceof PlanExpression
                    || node instanceof PythonUDF
                    || node instanceof OuterReference);
  }
}
