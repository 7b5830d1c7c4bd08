package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Where a query computes the score again above our join, takes it from the join instead. The
 * vectors then need not leave the join.
 */
final class ReuseScores {
  private ReuseScores() {}

  static LogicalPlan rewrite(LogicalPlan plan) {
    LogicalPlan tested =
        plan.transformDown(
            Scala.total(
                node ->
                    node instanceof Filter filter && filter.child() instanceof NearestJoin join
                        ? withoutTestsOfVectors(filter, join)
                        : node));
    return new JoinColumns(PairScore::isScore, ReuseScores::scoreOf).rewrite(tested);
  }

  /**
   * Spark infers that the vectors of a compared score are not NULL. This tests the score in their
   * place.
   */
  private static LogicalPlan withoutTestsOfVectors(Filter filter, NearestJoin join) {
    List<Expression> conditions = Trees.conjuncts(filter.condition());
    Predicate<Expression> isOwnScore = node -> PairScore.isScore(node) && join.computes(node);
    if (join.score.nullable()
        && conditions.stream().noneMatch(each -> Trees.isNullWith(each, isOwnScore))) {
      return filter;
    }
    Predicate<Expression> testsAVector =
        each ->
            each instanceof IsNotNull test
                && Stream.of(join.leftInput, join.rightInput)
                    .anyMatch(
                        input -> Trees.isNullWith(input.vector(), test.child()::semanticEquals));
    return Expressions.filtered(
        join,
        conditions.stream()
            .map(each -> testsAVector.test(each) ? new IsNotNull(join.score) : each)
            .toList());
  }

  /**
   * The score under an alias of its own, since two copies of one join have the same score column.
   */
  private static Optional<JoinColumns.Widened> scoreOf(NearestJoin join, Expression call) {
    return join.computes(call)
        ? Optional.of(JoinColumns.Widened.of(join, join.score, "pair_score"))
        : Optional.empty();
  }
}
