package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.function.join.ScoredValue;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NaNvl;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Turns {@code JOIN … ON array_cosine_similarity(a.v, b.v) >= 0.95}, and the like, into our join.
 */
final class JoinByThreshold {
  private JoinByThreshold() {}

  /**
   * One threshold of the join: the value must be at least the bound if {@code isLower}, and
   * otherwise at most.
   */
  private record Bounded(ScoredValue value, boolean isLower, double bound) {
    /** A threshold that keeps the near pairs is likely to keep the fewest. */
    int cost() {
      return (value.formula().isInvertible() ? 0 : 2) + (isLower == value.isSimilarity() ? 0 : 1);
    }
  }

  /**
   * Takes a join, or a filter above one: from Spark 4.2, a filter on a selected score is not pushed
   * into its join.
   */
  static LogicalPlan rewrite(LogicalPlan top) {
    return ProjectedJoin.of(ProjectionChain.from(top))
        .filter(below -> top instanceof Join || below.join().joinType() instanceof InnerLike)
        .filter(
            below ->
                !thresholds(
                        below,
                        top instanceof Join join
                            ? CandidatePairs.conditionsOf(join)
                            : below.filters())
                    .isEmpty())
        .map(
            below ->
                below.replacedBy(
                    CandidatePairs.of(below).flatMap(candidates -> search(below, candidates))))
        .orElse(top);
  }

  private static List<Threshold> thresholds(ProjectedJoin below, List<Expression> conditions) {
    return Threshold.in(conditions).stream()
        .filter(each -> below.isScoredBy(each.value()))
        .toList();
  }

  private static Verdict<LogicalPlan> search(ProjectedJoin below, CandidatePairs candidates) {
    List<Verdict<Bounded>> readings =
        thresholds(below, candidates.conditions()).stream()
            .map(each -> bounded(each, candidates))
            .sorted(
                Comparator.comparingInt(
                    each -> each.optional().map(Bounded::cost).orElse(Integer.MAX_VALUE)))
            .toList();
    return readings.isEmpty()
        ? Verdict.declined(CandidatePairs.NOT_EVALUABLE)
        : readings.get(0).map(best -> inPlaceOf(below.join(), candidates, best));
  }

  private static Verdict<Bounded> bounded(Threshold threshold, CandidatePairs candidates) {
    double constant = ScoreExpressions.constant(threshold.limit()).orElse(Double.NaN);
    if (!Double.isNaN(constant)) {
      return candidates
          .read(threshold.value())
          .map(value -> new Bounded(value, threshold.isLower(), constant));
    }
    Expression excess =
        new Subtract(
            ScoreExpressions.asDouble(threshold.value()),
            ScoreExpressions.asDouble(threshold.limit()));
    // Bound the difference by 0. It is NaN where a NaN or two infinities are compared, and such a
    // pair may pass.
    return candidates
        .read(excess)
        .map(value -> value.withValue(new NaNvl(excess, ScoreExpressions.literal(0))))
        .map(value -> new Bounded(value, threshold.isLower(), 0));
  }

  private static LogicalPlan inPlaceOf(Join join, CandidatePairs candidates, Bounded bounded) {
    JoinType type = join.joinType();
    Ranking ranking =
        CandidatePairs.keepsOnlyLeft(type)
            ? Ranking.any(bounded.isLower())
            : Ranking.best(Ranking.ALL, bounded.isLower());
    NearestJoin search = candidates.search(bounded.value(), ranking, bounded.bound());
    if (type.equals(Singletons.LEFT_ANTI)) {
      return new Project(
          Trees.named(Trees.output(join)), new Filter(new IsNull(search.score), search));
    } else if (type instanceof ExistenceJoin existence) {
      Alias exists = Trees.aliasAs(new IsNotNull(search.score), existence.exists());
      return new Project(
          Trees.named(Expressions.concat(Trees.output(join.left()), List.of(exists))), search);
    }
    return search.inPlaceOf(join);
  }
}
