package io.arraylane.planning;

import io.arraylane.aggregate.ArraylaneAggregateExec;
import io.arraylane.config.Settings;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.Lowering;
import io.arraylane.lowering.RowPlacement;
import java.util.function.UnaryOperator;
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
    SparkPlan placed = mapEvaluated(node, each -> place(node, each));
    if (Arrangement.isKept(node, placed)) {
      return placed;
    }
    // Spark finds a partitioning's key among the outputs by its canonical form.
    return mapEvaluated(
        node,
        each -> {
          Expression changed = place(node, each);
          return changed.semanticEquals(each) ? changed : each;
        });
  }

  private static SparkPlan mapEvaluated(SparkPlan node, UnaryOperator<Expression> change) {
    if (node instanceof BaseJoinExec join) {
      // The keys must go on matching the partitioning below.
      return Trees.mapExpressions(
          node, each -> join.condition().contains(each) ? change.apply(each) : each);
    } else if (node instanceof TakeOrderedAndProjectExec) {
      return Trees.mapExpressions(
          node, each -> each instanceof SortOrder ? each : change.apply(each));
    }
    boolean evaluatesRows =
        node instanceof ProjectExec
            || node instanceof FilterExec
            || node instanceof GenerateExec
            || node instanceof ExpandExec
            || node instanceof BaseAggregateExec
            || node instanceof ArraylaneAggregateExec;
    return evaluatesRows
        ? Trees.mapExpressions(
            node,
            each ->
                each instanceof AggregateExpression call && !readsItsArguments(call)
                    ? each
                    : change.apply(each))
        : node;
  }

  /** The later stages of an aggregate read only its buffers. */
  static boolean readsItsArguments(AggregateExpression call) {
    return call.mode().equals(Singletons.PARTIAL) || call.mode().equals(Singletons.COMPLETE);
  }

  private static Expression place(SparkPlan node, Expression expression) {
    return Trees.any(expression, Lowering::isWorthABatch)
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
            .formatted(node.children().size() == 1 ? input.nodeName().strip() : "a join")
        + UseFastParquetReader.obstacle(input).map(reason -> ", as " + reason).orElse("");
  }
}
