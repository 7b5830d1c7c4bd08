package io.arraylane.interop;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.UnresolvedFunction;

/** Spark's {@code Column} API, where it has no public door. */
public final class Columns {
  private Columns() {}

  /** The lambda of a call such as {@code transform(x, f)}, with variables that Spark has named. */
  public static Column lambdaOf(Column call) {
    return new Column(((UnresolvedFunction) call.node()).arguments().last());
  }

  /** The same query with its analysed plan changed. */
  public static Dataset<Row> rewritten(Dataset<Row> rows, UnaryOperator<LogicalPlan> change) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (SparkSession) rows.sparkSession(), change.apply(rows.queryExecution().analyzed()));
  }
}
