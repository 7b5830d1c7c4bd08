package io.arraylane.planning;

import io.arraylane.config.Settings;
import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.Lowering;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Places our operators before Spark adds its transitions between rows and batches. */
public final class ColumnarRules extends ColumnarRule {
  /**
   * Adaptive execution applies this twice: to the whole plan, which EXPLAIN shows, and by stage.
   */
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new NamedRule<>(ColumnarRules.class, ColumnarRules::place);
  }

  private static SparkPlan place(SparkPlan plan) {
    SparkPlan placed = UseFastParquetReader.rewrite(plan);
    if (!placed.exists(
        node ->
            PackLists.wantsPackedRows(node)
                || node.expressions().exists(each -> Trees.any(each, Lowering::isWorthwhile)))) {
      return placed;
    }
    if (Settings.columnar()) {
      placed = placed.transformUp(Scala.total(node -> PackLists.rewrite(UseBatches.rewrite(node))));
    }
    return placed.transformUp(Scala.total(UseRows::rewrite));
  }
}
