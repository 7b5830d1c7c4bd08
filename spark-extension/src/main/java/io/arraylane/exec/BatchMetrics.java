package io.arraylane.exec;

import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What a batch operator shows in Spark's UI. */
record BatchMetrics(SQLMetric rows, SQLMetric batches, SQLMetric time) implements Serializable {
  static BatchMetrics register(SparkContext context) {
    return new BatchMetrics(
        SQLMetrics.createMetric(context, "number of output rows"),
        SQLMetrics.createMetric(context, "number of output batches"),
        SQLMetrics.createNanoTimingMetric(context, "evaluation time", -1));
  }

  void add(int outputRows, long nanos) {
    rows.add(outputRows);
    batches.add(1);
    time.add(nanos);
  }

  Map<String, SQLMetric> byName() {
    return Map.of("numOutputRows", rows, "numOutputBatches", batches, "evaluationTime", time);
  }
}
