package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * Finds a ranking of groups by their best score, as in a search for documents by their chunks:
 *
 * <pre>
 * SELECT q.id, doc, rank() OVER (PARTITION BY q.id ORDER BY max(similarity) DESC) AS n
 * FROM q, chunks GROUP BY q.id, doc
 * </pre>
 *
 * <p>Under a filter {@code n <= k}, the join need give only the best chunk of each of the k best
 * documents. The aggregate and the window stay, and make the final choice.
 */
final class PruneRankedGroups {
  private PruneRankedGroups() {}

  /**
   * The window's input, over a search if it has this form.
   *
   * @param between from the window down to the aggregate
   * @param ranking what the window's filter asks for
   */
  static LogicalPlan rewrite(
      Window window, Verdict<Ranking> ranking, ProjectionChain between, Aggregate aggregate) {
    LogicalPlan unchanged = between.rebuild().apply(aggregate);
    Optional<ProjectedJoin> found = ProjectedJoin.below(aggregate);
    if (found.isEmpty()) {
      return unchanged;
    }
    ProjectedJoin join = found.get();
    UnaryOperator<Expression> ofAggregate =
        each -> join.inline(Expressions.inlined(aggregate.aggregateExpressions(), each));
    Expression order = ofAggregate.apply(between.inline().apply(window.orderSpec().head().child()));
    if (!(order instanceof AggregateExpression call
        && (call.aggregateFunction() instanceof Max || call.aggregateFunction() instanceof Min)
        && join.isScoredBy(call))) {
      return unchanged;
    }
    List<Expression> groups = join.inline(Scala.list(aggregate.groupingExpressions()));
    List<Expression> partition =
        Scala.list(window.partitionSpec()).stream().map(between.inline()).map(ofAggregate).toList();
    List<Expression> having = between.filters().stream().map(ofAggregate).toList();
    Verdict<CandidatePairs> pairs = CandidatePairs.of(join);
    // If the groups are of one side, the aggregate alone narrows the search to one pair for each
    // row.
    if (pairs
        .flatMap(each -> Grouping.of(each, groups))
        .optional()
        .filter(each -> each.rightKeys().isEmpty())
        .isPresent()) {
      return unchanged;
    }
    Verdict<NearestJoin> search =
        ranking
            .require(
                best ->
                    needsOnlyBestPairs(aggregate, join, call, best)
                        && best.ties() != Ranking.Ties.DENSE,
                "the ranked groups need more than their best pairs; rank them with row_number or rank, best first, and compute other aggregates afterwards")
            .require(
                best ->
                    having.stream().allMatch(each -> dropsOnlyWorstGroups(each, call, best))
                        && partition.stream()
                            .noneMatch(key -> Trees.contains(key, AggregateExpression.class)),
                "a filter or the partition depends on the groups' aggregates; filter the pairs with WHERE, and partition by keys of the groups")
            .require(
                best -> best.nulls() == Ranking.Nulls.LAST || !having.isEmpty(),
                "groups that have no score rank first; write NULLS LAST")
            .map(
                best -> new Ranking(best.largestFirst(), Ranking.Nulls.LAST, best.k(), best.ties()))
            .flatMap(best -> pairs.flatMap(each -> search(each, partition, groups, call, best)));
    return between.rebuild().apply(Trees.over(aggregate, join.searchedBy(search)));
  }

  private static Verdict<NearestJoin> search(
      CandidatePairs pairs,
      List<Expression> partition,
      List<Expression> groups,
      AggregateExpression call,
      Ranking ranking) {
    // The partition's keys come first, so they decide which side is the left one.
    return Grouping.of(pairs, Expressions.concat(partition, groups))
        .flatMap(
            all -> {
              List<Expression> per =
                  all.rightKeys().stream().filter(partition::contains).distinct().toList();
              Grouping distinct =
                  new Grouping(
                      all.pairs(),
                      all.rightKeys().stream().filter(groups::contains).distinct().toList());
              return new Grouping(all.pairs(), per)
                  .search(call.aggregateFunction().children().head(), ranking)
                  .map(
                      join ->
                          join.withRightInput(
                              join.rightInput.withDistinctBy(distinct.safeRightKeys())));
            });
  }

  /**
   * Whether each aggregate is the same if a group has only its best pair, or takes any row's value.
   */
  private static boolean needsOnlyBestPairs(
      Aggregate aggregate, ProjectedJoin join, AggregateExpression order, Ranking ranking) {
    PruneAggregatedPairs.Extreme best =
        new PruneAggregatedPairs.Extreme(
            order.aggregateFunction().children().head(),
            new Ranking(ranking.largestFirst(), Ranking.Nulls.LAST, 1, Ranking.Ties.BROKEN));
    return PruneAggregatedPairs.calls(aggregate).stream()
        .allMatch(
            call ->
                call.filter().isEmpty()
                    && call.deterministic()
                    && ((call.aggregateFunction() instanceof First first && !first.ignoreNulls())
                        || PruneAggregatedPairs.extreme(call, join::inline)
                            .filter(best::isSameAs)
                            .isPresent()));
  }

  /** Such as {@code HAVING max(similarity) > 0.5}. It also drops the groups that have no score. */
  private static boolean dropsOnlyWorstGroups(
      Expression filter, Expression order, Ranking ranking) {
    return ScoreExpressions.isSame(filter, new IsNotNull(order))
        || (!(filter instanceof EqualTo)
            && Threshold.boundOn(order, ranking, List.of(filter)).isPresent());
  }
}
