package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ListQuery;
import org.apache.spark.sql.catalyst.optimizer.PushPredicateThroughJoin;
import org.apache.spark.sql.catalyst.optimizer.RewritePredicateSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Finds our join in plain SQL, once Spark has pushed filters into the joins. Then it optimises the
 * plan around all our joins.
 */
public final class SearchJoins {

  private SearchJoins() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    boolean mayHaveJoins =
        plan.containsAnyPattern(
                Scala.seqOf(
                    TreePattern.JOIN(), TreePattern.EXISTS_SUBQUERY(), TreePattern.LIST_SUBQUERY()))
            && plan.exists(SearchJoins::hasScore)
            && Settings.columnar();
    LogicalPlan searched = mayHaveJoins ? ExplainDeclinedJoins.rewrite(find(plan)) : plan;
    return searched.exists(node -> node instanceof NearestJoin) ? optimize(searched) : searched;
  }

  /** Does for our joins what Spark's rules do only for its own, and a little more. */
  private static LogicalPlan optimize(LogicalPlan plan) {
    LogicalPlan filtered = InferKeyFilters.rewrite(plan);
    LogicalPlan narrow = PruneJoinColumns.rewrite(FileNames.carry(ReuseScores.rewrite(filtered)));
    return PrunePartitionsByKeys.rewrite(AlignSelfJoins.rewrite(narrow));
  }

  private static boolean hasScore(LogicalPlan node) {
    return node.expressions().exists(Expressions::hasScore);
  }

  /**
   * Works from the top down, so that a window or an aggregate claims a join before its threshold
   * does.
   */
  private static LogicalPlan find(LogicalPlan plan) {
    LogicalPlan joins =
        ExplainDeclinedJoins.withoutNotes(plan)
            .transformDown(Scala.total(SearchJoins::withSubqueriesJoined));
    FileNames.markJoinsBelowUses(joins);
    return joins.transformDown(
        Scala.total(
            node -> {
              if (node instanceof Filter filter && filter.child() instanceof Window window) {
                return PruneRankedPairs.rewrite(filter, window);
              } else if (node instanceof Aggregate aggregate) {
                return PruneAggregatedPairs.rewrite(aggregate);
              }
              return node instanceof Filter || node instanceof Join
                  ? JoinByThreshold.rewrite(node)
                  : node;
            }));
  }

  /**
   * Makes joins of an EXISTS or IN with a score. Spark would do so only after the last rule that we
   * can add.
   */
  private static LogicalPlan withSubqueriesJoined(LogicalPlan node) {
    Predicate<Expression> isScored =
        each -> (each instanceof Exists || each instanceof ListQuery) && Expressions.hasScore(each);
    return (node instanceof Filter || node instanceof Project || node instanceof Aggregate)
            && node.expressions().exists(root -> Trees.any(root, isScored))
        ? PushPredicateThroughJoin.apply(RewritePredicateSubquery.apply(node))
        : node;
  }
}
