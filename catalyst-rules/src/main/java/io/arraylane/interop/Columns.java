package io.arraylane.interop;

import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.UnresolvedFunction;
import org.apache.spark.sql.types.StructType;

/** Spark's {@code Column} API, where it has no public door. */
public final class Columns {
  private Columns() {}

  /** The lambda of a call such as {@code transform(x, f)}, with variables that Spark has named. */
  public static Column lambdaOf(Column call) {
    return new Column(((UnresolvedFunction) call.node()).arguments().last());
  }

  /** The column as Catalyst has it, still to be resolved. */
  public static Expression expression(Column column, org.apache.spark.sql.SparkSession session) {
    return ((SparkSession) session).expression(column);
  }

  /** A query of this plan, which Spark analyses now. */
  public static Dataset<Row> query(LogicalPlan plan, org.apache.spark.sql.SparkSession session) {
    return org.apache.spark.sql.classic.Dataset.ofRows((SparkSession) session, plan);
  }

  /** Spark reads {@code a.id <> b.id} of a self-join as meant only if both sides have this mark. */
  public static LogicalPlan markedAsDataset(LogicalPlan plan) {
    var tag = org.apache.spark.sql.classic.Dataset.DATASET_ID_TAG();
    if (plan.getTagValue(tag).isEmpty()) {
      plan.setTagValue(tag, new scala.collection.mutable.HashSet<>());
    }
    return plan;
  }

  /** A query that scans these rows. */
  public static Dataset<Row> query(
      RDD<InternalRow> rows, StructType schema, org.apache.spark.sql.SparkSession session) {
    return ((SparkSession) session).internalCreateDataFrame(rows, schema, false);
  }

  /** The same query with its analysed plan changed. */
  public static Dataset<Row> rewritten(Dataset<Row> rows, UnaryOperator<LogicalPlan> change) {
    return query(change.apply(rows.queryExecution().analyzed()), rows.sparkSession());
  }
}
