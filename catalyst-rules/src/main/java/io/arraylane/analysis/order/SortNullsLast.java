package io.arraylane.analysis.order;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.shim.SortOrigins;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Nearest first means NULLs last: {@code ORDER BY array_distance(v, q)} does not start with the
 * rows that have no vector, unless it says {@code NULLS FIRST}.
 *
 * <p>What the user wrote is known only before resolution, and what the key is only after it. So
 * {@link #markStated} notes the first for {@link #rewrite}.
 */
public final class SortNullsLast {
  // Spark rebuilds a SortOrder as it resolves it, and keeps only its direction and this.
  private static final NullOrdering STATED_FIRST =
      new NullOrdering() {
        @Override
        public String sql() {
          return Singletons.NULLS_FIRST.sql();
        }
      };

  private final ScoreColumns scores;

  private SortNullsLast(LogicalPlan root) {
    scores = new ScoreColumns(root);
  }

  /** For each operator, before resolution. */
  public static LogicalPlan markStated(LogicalPlan node) {
    return Trees.mapExpressions(
        node,
        root ->
            Trees.up(
                sorts(node) ? mark(root) : root,
                each ->
                    each instanceof WindowSpecDefinition
                        ? Trees.mapChildren(each, SortNullsLast::mark)
                        : each));
  }

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return new SortNullsLast(plan).visit(plan);
  }

  private static Expression mark(Expression node) {
    return node instanceof SortOrder order
            && ascendsFromNull(order)
            && SortOrigins.statesNullsFirst(order)
        ? with(order, order.child(), STATED_FIRST)
        : node;
  }

  /** Subqueries too: while one is resolved, the common tables that it reads are out of sight. */
  private LogicalPlan visit(LogicalPlan plan) {
    if (!plan.containsAnyPattern(
        Scala.seqOf(
            TreePattern.SORT(), TreePattern.WINDOW(), TreePattern.REPARTITION_OPERATION()))) {
      return plan;
    }
    return plan.resolveOperatorsUp(
        Scala.total(
            node -> {
              boolean decides = sorts(node) && node.resolved();
              return Trees.mapExpressions(
                  node,
                  root -> {
                    Expression visited =
                        Trees.up(
                            root,
                            each ->
                                each instanceof SubqueryExpression subquery
                                    ? visit(subquery)
                                    : each);
                    return decides ? decideOwn(visited) : visited;
                  });
            }));
  }

  private Expression visit(SubqueryExpression subquery) {
    LogicalPlan visited = visit(subquery.plan());
    return visited.fastEquals(subquery.plan()) ? subquery : subquery.withNewPlan(visited);
  }

  /** A window operator has each order twice: as its own, and in each of its functions. */
  private Expression decideOwn(Expression root) {
    return Trees.up(
        decide(root),
        each ->
            each instanceof WindowSpecDefinition ? Trees.mapChildren(each, this::decide) : each);
  }

  private Expression decide(Expression node) {
    if (!(node instanceof SortOrder order)) {
      return node;
    }
    Expression key = order.child();
    boolean mayBeAScore =
        key.dataType() instanceof FloatType || key.dataType() instanceof DoubleType;
    if (order.nullOrdering().equals(STATED_FIRST)) {
      // A plan may be analysed again. coalesce(key) is no score then, and the optimizer unwraps it.
      boolean wraps = mayBeAScore && !(key instanceof Coalesce);
      return with(order, wraps ? new Coalesce(Scala.seqOf(key)) : key, Singletons.NULLS_FIRST);
    }
    return mayBeAScore && ascendsFromNull(order) && scores.growsWithDistance(key)
        ? with(order, key, Singletons.NULLS_LAST)
        : order;
  }

  private static boolean sorts(LogicalPlan node) {
    return node instanceof Sort
        || node instanceof Window
        || node instanceof RepartitionByExpression;
  }

  private static boolean ascendsFromNull(SortOrder order) {
    return order.isAscending() && order.nullOrdering().equals(Singletons.NULLS_FIRST);
  }

  private static Expression with(SortOrder order, Expression key, NullOrdering nulls) {
    return CurrentOrigin.withOrigin(
        order.origin(),
        () -> new SortOrder(key, order.direction(), nulls, order.sameOrderExpressions()));
  }
}
