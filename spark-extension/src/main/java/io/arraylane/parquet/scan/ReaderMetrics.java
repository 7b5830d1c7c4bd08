package io.arraylane.parquet.scan;

import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the list reader did for one scan. */
public record ReaderMetrics(
    SQLMetric rows, SQLMetric equalSizedRows, SQLMetric pages, SQLMetric time, SQLMetric filesLeft)
    implements Serializable {

  public static ReaderMetrics register(SparkContext context) {
    return new ReaderMetrics(
        SQLMetrics.createMetric(context, "rows read by Arraylane"),
        SQLMetrics.createMetric(context, "rows read as fixed-size lists"),
        SQLMetrics.createMetric(context, "list pages read"),
        SQLMetrics.createNanoTimingMetric(context, "list read time", -1),
        SQLMetrics.createMetric(context, "file splits left to Spark"));
  }

  public Map<String, SQLMetric> byName() {
    return Map.of(
        "arraylaneRows", rows,
        "arraylaneFixedSizeRows", equalSizedRows,
        "arraylanePages", pages,
        "arraylaneTime", time,
        "arraylaneFilesLeftToSpark", filesLeft);
  }
}
