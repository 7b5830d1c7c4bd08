package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoredValue;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** One of Spark's joins, under any projections and filters. */
record ProjectedJoin(Join join, ProjectionChain chain) {
  static Optional<ProjectedJoin> of(ProjectionChain chain) {
    return chain.base() instanceof Join join
        ? Optional.of(new ProjectedJoin(join, chain))
        : Optional.empty();
  }

  List<Expression> filters() {
    return chain.filters();
  }

  /** Spells an expression of the top's columns in the join's. */
  Expression inline(Expression expression) {
    return chain.inline().apply(expression);
  }

  /** Whether an expression of the join's columns scores a vector of each side. */
  boolean isScoredBy(Expression expression) {
    return !ScoredValue.scoresIn(expression, join.left(), join.right()).isEmpty();
  }

  /**
   * The same operators over the replacement, or else over the join, with the reason noted. Filters
   * stay, though the replacement applies them too.
   */
  LogicalPlan replacedBy(Verdict<LogicalPlan> replacement) {
    return chain
        .rebuild()
        .apply(
            replacement
                .flatMap(plan -> FileNames.allow(join, plan))
                .orElse(reason -> ExplainDeclinedJoins.note(join, reason)));
  }

  /**
   * The same operators over each left row's best pairs. The best of a group are among those, if all
   * the pairs of a left row fall in one group.
   *
   * @param groups and {@code value} are of the join's columns
   * @param ranking or the reason why no limit applies
   */
  LogicalPlan pruned(List<Expression> groups, Expression value, Verdict<Ranking> ranking) {
    Verdict<CandidatePairs> pairs =
        CandidatePairs.of(this).flatMap(candidates -> groupedByLeft(candidates, groups));
    return replacedBy(
        ranking.flatMap(
            best ->
                pairs.flatMap(
                    candidates ->
                        candidates
                            .read(value)
                            .map(scored -> candidates.search(scored, best).inPlaceOf(join)))));
  }

  private static Verdict<CandidatePairs> groupedByLeft(
      CandidatePairs candidates, List<Expression> keys) {
    return (candidates.outer()
            ? Stream.of(candidates)
            : Stream.of(candidates, candidates.swapped()))
        .filter(each -> keys.stream().allMatch(each::isFixedByLeft))
        .findFirst()
        .map(Verdict::taken)
        .orElse(
            Verdict.declined(
                "the groups depend on both sides, or on the one that an outer join does not keep; group or partition by columns of one side"));
  }
}
