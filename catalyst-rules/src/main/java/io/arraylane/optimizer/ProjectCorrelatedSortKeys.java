package io.arraylane.optimizer;

import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Lets a subquery say {@code ORDER BY array_distance(outer.v, v) LIMIT k}, as users of pgvector
 * write it. Spark accepts an outer column in a projection, but not in a sort. This runs during
 * analysis, and leaves a shape that Spark decorrelates rightly if our join does not take it.
 */
public final class ProjectCorrelatedSortKeys {
  private ProjectCorrelatedSortKeys() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SORT())
        || !plan.containsPattern(TreePattern.OUTER_REFERENCE())) {
      return plan;
    }
    return plan.resolveOperatorsUp(
        Scala.total(
            node ->
                node instanceof GlobalLimit limit
                        && limit.resolved()
                        && limit.child() instanceof LocalLimit local
                    ? rewrite(limit, local.child())
                    : node));
  }

  private static LogicalPlan rewrite(GlobalLimit limit, LogicalPlan limited) {
    ProjectionChain between =
        ProjectionChain.from(limited instanceof Offset offset ? offset.child() : limited);
    if (!(between.base() instanceof Sort sort)
        || !between.filters().isEmpty()
        || !sort.exists(
            node -> node.expressions().exists(ProjectCorrelatedSortKeys::scoresOuterColumn))) {
      return limit;
    }
    // A sort that Spark accepts as it stands keeps its conditions, which may reach a scan.
    Sort guarded =
        sort.expressions().exists(SubExprUtils::containsOuter)
            ? (Sort) sort.transformUp(Scala.total(ProjectCorrelatedSortKeys::withEqualitiesHidden))
            : sort;
    LogicalPlan projected = ProjectSortKeys.project(guarded, SubExprUtils::containsOuter);
    // Spark loses the order unless the sort stands right under the limit, so projections go above.
    LogicalPlan sorted = projected instanceof Project restoring ? restoring.child() : projected;
    LogicalPlan input = limited instanceof Offset ? Trees.over(limited, sorted) : sorted;
    LogicalPlan top = Trees.over(limit, Trees.over(limit.child(), input));
    return between.rebuild().apply(projected instanceof Project ? Trees.over(projected, top) : top);
  }

  private static boolean scoresOuterColumn(Expression expression) {
    return SubExprUtils.containsOuter(expression)
        && Expressions.hasScore(ScoreExpressions.expanded(expression));
  }

  /**
   * Wraps each correlated equality in {@code coalesce}, which the optimizer removes later. Spark
   * would otherwise move a test such as {@code k = outer.k + 1} above the limit, and give wrong
   * rows.
   */
  private static LogicalPlan withEqualitiesHidden(LogicalPlan node) {
    return node instanceof Filter || node instanceof Join
        ? Trees.mapExpressions(node, ProjectCorrelatedSortKeys::hidden)
        : node;
  }

  private static Expression hidden(Expression condition) {
    if (condition instanceof And) {
      return Trees.mapChildren(condition, ProjectCorrelatedSortKeys::hidden);
    }
    boolean isEquality = condition instanceof EqualTo || condition instanceof EqualNullSafe;
    return isEquality && SubExprUtils.containsOuter(condition)
        ? new Coalesce(Scala.seqOf(condition))
        : condition;
  }
}
