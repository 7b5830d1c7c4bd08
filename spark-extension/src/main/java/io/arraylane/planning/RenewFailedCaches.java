package io.arraylane.planning;

import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.shuffle.Jobs;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;

/**
 * Plans a cached query again if the jobs of one of our operators failed in it, or were cancelled.
 *
 * <p>An exchange, a limit or a coalesce above our operator starts those jobs from its own {@code
 * doExecute}, whose failure Spark remembers for as long as the physical plan lives. Spark renews
 * such a cache only if its plan is adaptive. This is left to the next query because the failing
 * query holds the cache's lock, often on another thread.
 */
final class RenewFailedCaches {
  private RenewFailedCaches() {}

  static Rule<LogicalPlan> in(SparkSession session) {
    return new NamedRule<>(RenewFailedCaches.class, plan -> rewrite(plan, session));
  }

  private static LogicalPlan rewrite(LogicalPlan plan, SparkSession session) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof InMemoryRelation cache && hasFailed(cache.cachedPlan())
                    ? renewed(cache, (org.apache.spark.sql.classic.SparkSession) session)
                    : node));
  }

  private static LogicalPlan renewed(
      InMemoryRelation cache, org.apache.spark.sql.classic.SparkSession session) {
    CacheManager caches = session.sharedState().cacheManager();
    LogicalPlan query = cache.cacheBuilder().logicalPlan();
    // Another use of the same cache may have renewed it already.
    if (caches
        .lookupCachedData(session, query)
        .exists(entry -> hasFailed(entry.cachedRepresentation().cachedPlan()))) {
      caches.recacheByPlan(session, query);
    }
    return Scala.optional(caches.lookupCachedData(session, query))
        .map(entry -> entry.cachedRepresentation().withOutput(cache.output()))
        .orElse(cache);
  }

  /** The inner children are subqueries, and the caches that this one reads. */
  private static boolean hasFailed(TreeNode<?> node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return hasFailed(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return hasFailed(stage.plan());
    }
    return (node instanceof SparkPlan operator && Jobs.haveFailed(operator))
        || node.children().exists(child -> hasFailed((TreeNode<?>) child))
        || node.innerChildren().exists(child -> hasFailed(child));
  }
}
