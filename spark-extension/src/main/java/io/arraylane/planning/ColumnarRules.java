package io.arraylane.planning;

import io.arraylane.aggregate.ArraylaneAggregateExec;
import io.arraylane.config.Settings;
import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.Lowering;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Places our operators before Spark adds its transitions between rows and batches. */
final class ColumnarRules extends ColumnarRule {
  /**
   * Adaptive execution applies this twice: to the whole plan, which EXPLAIN shows, and by stage.
   */
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new NamedRule<>(ColumnarRules.class, ColumnarRules::place);
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new NamedRule<>(FeedBatches.class, FeedBatches::withoutTransitions);
  }

  private static SparkPlan place(SparkPlan plan) {
    SparkPlan scanned = UseFastParquetReader.rewrite(UseFastParquetWriter.rewrite(plan));
    if (!scanned.exists(ColumnarRules::concernsUs)) {
      return scanned;
    }
    boolean usesBatches = Settings.columnar();
    // In one pass, so that each operator sees whether its input has ended up as rows.
    SparkPlan placed =
        scanned.transformUp(
            Scala.total(node -> HandOverRows.rewrite(usesBatches ? withBatches(node) : node)));
    return HandOverRows.atRoot(placed.transformUp(Scala.total(UseRows::rewrite)));
  }

  private static SparkPlan withBatches(SparkPlan node) {
    SparkPlan batched = UseBatches.rewrite(DropUnreadColumns.rewrite(node));
    return PackLists.rewrite(
        FeedBatches.rewrite(ArraylaneAggregateExec.replacing(batched).orElse(batched)));
  }

  private static boolean concernsUs(SparkPlan node) {
    return UseFastParquetReader.isOurScan(node)
        || FeedBatches.readsBatches(node)
        || PackLists.wantsPackedRows(node)
        || node.expressions().exists(each -> Trees.any(each, Lowering::isWorthABatch));
  }
}
