package io.arraylane.join;

import io.arraylane.interop.Scala;
import io.arraylane.search.Tally;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What a nearest-neighbour join shows in Spark's UI. */
record JoinMetrics(
    SQLMetric rows,
    SQLMetric pairs,
    SQLMetric exactPairs,
    SQLMetric leftBlocks,
    SQLMetric rightBlocks,
    SQLMetric axes,
    SQLMetric broadcastBytes)
    implements Serializable {
  static JoinMetrics register(SparkContext context) {
    return new JoinMetrics(
        SQLMetrics.createMetric(context, "number of output rows"),
        SQLMetrics.createMetric(context, "pairs scored"),
        SQLMetrics.createMetric(context, "pairs scored again exactly"),
        SQLMetrics.createMetric(context, "left blocks"),
        SQLMetrics.createMetric(context, "right blocks"),
        SQLMetrics.createMetric(context, "principal axes"),
        SQLMetrics.createMetric(context, "bytes broadcast"));
  }

  /** In a task. */
  void add(Tally tally) {
    pairs.add(tally.pairs());
    exactPairs.add(tally.exactPairs());
  }

  /** On the driver. */
  void describe(SparkContext context, long leftCount, long rightCount, long axisCount) {
    leftBlocks.set(leftCount);
    rightBlocks.set(rightCount);
    axes.set(axisCount);
    SQLMetrics.postDriverMetricUpdates(
        context,
        context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seqOf(leftBlocks, rightBlocks, axes, broadcastBytes));
  }

  Map<String, SQLMetric> byName() {
    return Map.of(
        "numOutputRows",
        rows,
        "pairs",
        pairs,
        "exactPairs",
        exactPairs,
        "leftBlocks",
        leftBlocks,
        "rightBlocks",
        rightBlocks,
        "axes",
        axes,
        "broadcastBytes",
        broadcastBytes);
  }
}
