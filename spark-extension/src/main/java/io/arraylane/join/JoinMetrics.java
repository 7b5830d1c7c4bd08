package io.arraylane.join;

import io.arraylane.interop.Scala;
import io.arraylane.search.Basis;
import io.arraylane.search.SearchStats;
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
    SQLMetric broadcastBytes,
    SQLMetric cells,
    SQLMetric probes,
    SQLMetric recall)
    implements Serializable {
  static JoinMetrics register(SparkContext context) {
    return new JoinMetrics(
        SQLMetrics.createMetric(context, "number of output rows"),
        SQLMetrics.createMetric(context, "pairs scored"),
        SQLMetrics.createMetric(context, "pairs scored again exactly"),
        SQLMetrics.createMetric(context, "left blocks"),
        SQLMetrics.createMetric(context, "right blocks"),
        SQLMetrics.createMetric(context, "principal axes"),
        SQLMetrics.createMetric(context, "bytes broadcast"),
        SQLMetrics.createMetric(context, "cells"),
        SQLMetrics.createMetric(context, "cells probed by a row, on average"),
        SQLMetrics.createMetric(context, "measured recall, in thousandths"));
  }

  /** In a task. */
  void add(SearchStats tally) {
    pairs.add(tally.pairs());
    exactPairs.add(tally.exactPairs());
  }

  /** On the driver, like the rest below. The last call stands. */
  void describe(long leftCount, long rightCount, Basis basis) {
    leftBlocks.set(leftCount);
    rightBlocks.set(rightCount);
    axes.set(basis == null ? 0L : basis.depth());
    recall.set(1000L);
  }

  void approximate(long cellCount, long probeCount, double measured) {
    cells.set(cellCount);
    probes.set(probeCount);
    recall.set((long) (1000 * measured));
  }

  void post(SparkContext context) {
    SQLMetrics.postDriverMetricUpdates(
        context,
        context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seqOf(leftBlocks, rightBlocks, axes, broadcastBytes, cells, probes, recall));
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
        broadcastBytes,
        "cells",
        cells,
        "probes",
        probes,
        "recall",
        recall);
  }
}
