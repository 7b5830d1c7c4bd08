package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.function.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import io.arraylane.search.Formula;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DoubleType;

/**
 * Turns {@code JOIN … ON array_cosine_similarity(a.v, b.v) >= 0.95}, and the like, into our join.
 */
public final class JoinByThreshold {
  private JoinByThreshold() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return !plan.containsPattern(TreePattern.JOIN()) || !Settings.columnar()
        ? plan
        : plan.transformUp(
            Scala.total(node -> node instanceof Join join ? rewriteJoin(join) : node));
  }

  private static LogicalPlan rewriteJoin(Join join) {
    for (Expression condition : ScoredJoins.conditions(join)) {
      boolean above = condition instanceof GreaterThan || condition instanceof GreaterThanOrEqual;
      if (above || condition instanceof LessThan || condition instanceof LessThanOrEqual) {
        BinaryComparison test = (BinaryComparison) condition;
        Optional<LogicalPlan> found =
            bounded(join, test.left(), test.right(), above)
                .or(() -> bounded(join, test.right(), test.left(), !above));
        if (found.isPresent()) {
          return found.get();
        }
      }
    }
    return join;
  }

  private static Optional<LogicalPlan> bounded(
      Join join, Expression value, Expression threshold, boolean isLowerBound) {
    if (!(threshold instanceof Literal literal && literal.value() instanceof Number bound)
        || Double.isNaN(bound.doubleValue())) {
      return Optional.empty();
    }
    Expression score =
        value instanceof Cast widened && widened.dataType() instanceof DoubleType
            ? widened.child()
            : value;
    return PairScore.across(score, join.left(), join.right())
        .filter(vectors -> ScoredJoins.comparesAllPairs(join))
        .map(
            vectors ->
                NearestJoin.replacing(
                    join,
                    new Search(
                        vectors.score(),
                        new Goal(
                            Ranking.best(Ranking.ALL, isLowerBound),
                            Formula.SCORE,
                            bound.doubleValue()),
                        false),
                    vectors,
                    ScoredJoins.conditions(join)));
  }
}
