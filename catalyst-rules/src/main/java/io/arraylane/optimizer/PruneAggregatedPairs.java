package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import io.arraylane.shim.NearestBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Finds {@code min}, {@code max}, {@code min_by} and {@code max_by} of a score over a join, and
 * gives the aggregate only each row's best pairs. The aggregate stays, and makes the final choice.
 */
final class PruneAggregatedPairs {
  private PruneAggregatedPairs() {}

  /** A call that needs only the pairs that are best by {@code value}. */
  record Extreme(Expression value, Ranking ranking) {
    boolean isSameAs(Extreme other) {
      return ranking.equals(other.ranking) && ScoreExpressions.isSame(value, other.value);
    }
  }

  static LogicalPlan rewrite(Aggregate aggregate) {
    Optional<ProjectedJoin> found = ProjectedJoin.below(aggregate);
    if (found.isEmpty()) {
      return aggregate;
    }
    ProjectedJoin join = found.get();
    List<Extreme> extremes = new ArrayList<>();
    List<Expression> groups = Scala.list(aggregate.groupingExpressions());
    boolean needsAllPairs = false;
    for (AggregateExpression call : calls(aggregate)) {
      Optional<Extreme> extreme =
          extreme(call, join::inline).filter(each -> join.isScoredBy(each.value()));
      extreme.ifPresent(extremes::add);
      if (extreme.isEmpty()) {
        // A call such as min(l.name) is safe if all the pairs of a left row give it the same input.
        groups.addAll(Trees.children(call.aggregateFunction()));
        needsAllPairs |= !ignoresRepeats(call);
      }
      needsAllPairs |= call.filter().isDefined() || !call.deterministic();
    }
    if (extremes.isEmpty()) {
      return aggregate;
    }
    Extreme first = extremes.get(0);
    List<Expression> keys = join.inline(groups);
    Verdict<CandidatePairs> pairs =
        needsAllPairs || !extremes.stream().allMatch(first::isSameAs)
            ? Verdict.declined(
                "another aggregate, or a FILTER, needs more than the best pairs by one score; compute it in a query of its own")
            : CandidatePairs.of(join);
    Verdict<NearestJoin> search =
        pairs
            .flatMap(each -> Grouping.of(each, keys))
            .require(
                grouping -> grouping.rightKeys().isEmpty(),
                "the groups depend on both sides, or on the one that an outer join does not keep; group by columns of one side, or rank the groups and keep the best k")
            .flatMap(grouping -> grouping.search(first.value(), first.ranking()));
    return Trees.over(aggregate, join.searchedBy(search));
  }

  static List<AggregateExpression> calls(Aggregate aggregate) {
    return Trees.expressions(aggregate.aggregateExpressions()).stream()
        .flatMap(PruneAggregatedPairs::callsIn)
        .toList();
  }

  private static Stream<AggregateExpression> callsIn(Expression node) {
    return node instanceof AggregateExpression call
        ? Stream.of(call)
        : Trees.children(node).stream().flatMap(PruneAggregatedPairs::callsIn);
  }

  private static boolean ignoresRepeats(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    return call.isDistinct()
        || function instanceof Min
        || function instanceof Max
        || function instanceof First
        || function instanceof Last;
  }

  /** Nothing unless the call picks the rows that are best by one value. */
  static Optional<Extreme> extreme(AggregateExpression call, UnaryOperator<Expression> inline) {
    AggregateFunction function = call.aggregateFunction();
    List<Expression> arguments = Trees.children(function);
    boolean takesK = NearestBy.isBestK(function);
    if (!(function instanceof Min
        || function instanceof Max
        || function instanceof MaxMinBy
        || takesK)) {
      return Optional.empty();
    }
    double k = takesK ? ScoreExpressions.constant(arguments.get(2)).orElse(0) : 1;
    if (k < 1 || k > Ranking.MAX_K || (takesK && call.isDistinct())) {
      return Optional.empty();
    }
    boolean largest =
        function instanceof Max
            || function instanceof MaxBy
            || (takesK && NearestBy.keepsLargest(function));
    Expression order = inline.apply(arguments.get(arguments.size() == 1 ? 0 : 1));
    if (order instanceof CreateNamedStruct struct && struct.valExprs().nonEmpty()) {
      // Structs compare field by field, and there a NULL is the least.
      Ranking.Nulls nulls = largest ? Ranking.Nulls.LAST : Ranking.Nulls.FIRST;
      return Optional.of(
          new Extreme(
              struct.valExprs().head(), new Ranking(largest, nulls, (int) k, Ranking.Ties.KEPT)));
    }
    // A pair with no score is not dropped, since it may be all that its group has.
    return Optional.of(
        new Extreme(order, new Ranking(largest, Ranking.Nulls.LAST, (int) k, Ranking.Ties.BROKEN)));
  }
}
