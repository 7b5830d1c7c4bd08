package io.arraylane.planning;

import io.arraylane.compat.NamedRule;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Places our operators before Spark adds its transitions between rows and batches. */
public final class ColumnarRules extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new NamedRule<>(ColumnarRules.class, UseFastParquetReader::rewrite);
  }
}
