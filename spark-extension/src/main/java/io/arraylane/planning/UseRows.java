package io.arraylane.planning;

import io.arraylane.config.Settings;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.Lowering;
import io.arraylane.lowering.RowPlacement;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;

/** Prepares the calls and lambdas that are left in Spark's row operators. */
final class UseRows {
  private UseRows() {}

  static SparkPlan rewrite(SparkPlan node) {
    if (node instanceof BaseJoinExec join) {
      // The keys must go on matching the partitioning below.
      return Trees.mapExpressions(
          node, each -> join.condition().contains(each) ? place(node, each) : each);
    } else if (node instanceof TakeOrderedAndProjectExec) {
      return Trees.mapExpressions(
          node, each -> each instanceof SortOrder ? each : place(node, each));
    }
    boolean evaluatesRows =
        node instanceof ProjectExec
            || node instanceof FilterExec
            || node instanceof GenerateExec
            || node instanceof ExpandExec
            || node instanceof BaseAggregateExec;
    return evaluatesRows
        ? Trees.mapExpressions(
            node,
            each ->
                each instanceof AggregateExpression call && !readsItsArguments(call)
                    ? each
                    : place(node, each))
        : node;
  }

  /** The later stages of an aggregate read only its buffers. */
  static boolean readsItsArguments(AggregateExpression call) {
    return call.mode().equals(Singletons.PARTIAL) || call.mode().equals(Singletons.COMPLETE);
  }

  private static Expression place(SparkPlan node, Expression expression) {
    return Trees.any(expression, Lowering::isWorthwhile)
        ? new RowPlacement(obstacle(node), Settings.columnar(), Settings.kernels())
            .rewrite(expression)
        : expression;
  }

  private static String obstacle(SparkPlan node) {
    if (!Settings.columnar()) {
      return Settings.COLUMNAR + " is false";
    }
    SparkPlan input = node.children().head();
    if (node.children().size() == 1 && UseBatches.inBatches(input).isPresent()) {
      return "it may be skipped for some rows, or stands beside work that runs by row";
    }
    return "%s gives rows, not batches"
        .formatted(node.children().size() == 1 ? input.nodeName().strip() : "a join");
  }
}
