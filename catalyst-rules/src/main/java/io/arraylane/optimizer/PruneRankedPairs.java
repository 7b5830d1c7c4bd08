package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.Rankings;
import io.arraylane.search.Ranking;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.optimizer.InferWindowGroupLimit;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/**
 * Finds {@code row_number() OVER (PARTITION BY l.id ORDER BY distance) <= k} over a join, and gives
 * the window only the pairs that can pass. The window and its filter stay, and make the final
 * choice.
 */
final class PruneRankedPairs {
  private PruneRankedPairs() {}

  static LogicalPlan rewrite(Filter filter, Window window) {
    if (window.orderSpec().isEmpty()) {
      return filter;
    }
    // In a subquery, which Spark optimises first, it has already put its own limit below the
    // window.
    LogicalPlan consumer = window.child() instanceof WindowGroupLimit limit ? limit : window;
    ProjectionChain chain = ProjectionChain.throughAntiJoins(consumer.children().head());
    Verdict<Ranking> ranking = ranking(filter, window);
    LogicalPlan pruned =
        chain.base() instanceof Aggregate aggregate
            ? PruneRankedGroups.rewrite(window, ranking, chain, aggregate)
            : ProjectedJoin.of(chain)
                .flatMap(join -> prune(window, ranking, join))
                .orElse(consumer.children().head());
    LogicalPlan input = consumer instanceof Window ? pruned : Trees.over(consumer, pruned);
    return Trees.over(filter, Trees.over(window, input));
  }

  private static Optional<LogicalPlan> prune(
      Window window, Verdict<Ranking> ranking, ProjectedJoin join) {
    Expression value = join.inline(window.orderSpec().head().child());
    if (!join.isScoredBy(value)) {
      return Optional.empty();
    }
    List<Expression> keys = join.inline(Scala.list(window.partitionSpec()));
    Verdict<Grouping> grouping = CandidatePairs.of(join).flatMap(pairs -> Grouping.of(pairs, keys));
    return Optional.of(
        join.searchedBy(
            ranking.flatMap(best -> grouping.flatMap(groups -> groups.search(value, best)))));
  }

  /**
   * If the filter limits several ranks, any one of those limits will do. A row's ranks depend only
   * on the rows before it, and the search keeps all of those.
   */
  private static Verdict<Ranking> ranking(Filter filter, Window window) {
    List<Expression> columns = Trees.expressions(window.windowExpressions());
    if (!columns.stream().allMatch(each -> ties(each, window).isPresent())) {
      return Verdict.declined(
          "a window function other than row_number, rank and dense_rank needs every pair; compute it after the filter");
    }
    return columns.stream()
        .flatMap(
            column ->
                Scala.optional(
                    InferWindowGroupLimit.extractLimits(
                        filter.condition(), Trees.attribute(column)))
                    .map(Integer.class::cast)
                    .filter(k -> k >= 1 && k <= Ranking.MAX_K)
                    .map(
                        k ->
                            Rankings.of(
                                window.orderSpec().head(), k, ties(column, window).orElseThrow()))
                    .stream())
        .min(Comparator.comparing(Ranking::ties).thenComparing(Ranking::k))
        .map(Verdict::taken)
        .orElse(
            Verdict.declined(
                "the rank has no limit; filter it with <= k, for a constant k up to "
                    + Ranking.MAX_K));
  }

  private static Optional<Ranking.Ties> ties(Expression column, Window window) {
    Expression function =
        Trees.unaliased(column) instanceof WindowExpression call ? call.windowFunction() : column;
    if (function instanceof RowNumber) {
      return Optional.of(window.orderSpec().size() > 1 ? Ranking.Ties.KEPT : Ranking.Ties.BROKEN);
    } else if (function instanceof Rank) {
      return Optional.of(Ranking.Ties.KEPT);
    }
    return function instanceof DenseRank ? Optional.of(Ranking.Ties.DENSE) : Optional.empty();
  }
}
