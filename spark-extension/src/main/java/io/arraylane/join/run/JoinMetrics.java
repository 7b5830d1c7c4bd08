package io.arraylane.join.run;

import io.arraylane.interop.Scala;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.search.SearchStats;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What a nearest-neighbour join shows in Spark's UI, and in EXPLAIN once it has run. */
public final class JoinMetrics implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The name of each metric in Spark's UI. */
  public enum Metric {
    ROWS("numOutputRows", "number of output rows"),
    PAIRS("pairs", "pairs scored"),
    EXACT_PAIRS("exactPairs", "pairs scored again exactly"),
    // Tasks add to those above. The driver sets those below.
    PREDICTED_PAIRS("predictedPairs", "pairs predicted"),
    PREDICTED_SHUFFLE("predictedShuffle", "shuffle bytes predicted to be read"),
    TASKS("tasks", "search tasks"),

    BROADCAST_BYTES("broadcastBytes", "bytes broadcast"),
    REGIONS("regions", "regions"),
    CELLS("cells", "cells"),
    SEARCHED_AGAIN("searchedAgain", "rows searched again"),
    RECALL("recall", "measured recall, in thousandths");

    private final String key;
    private final String label;

    Metric(String key, String label) {
      this.key = key;
      this.label = label;
    }
  }

  private final Map<Metric, SQLMetric> metrics = new EnumMap<>(Metric.class);
  private transient volatile String outcome;

  public JoinMetrics(SparkContext context) {
    for (Metric metric : Metric.values()) {
      metrics.put(metric, SQLMetrics.createMetric(context, metric.label));
    }
  }

  public SQLMetric get(Metric metric) {
    return metrics.get(metric);
  }

  public void set(Metric metric, long value) {
    metrics.get(metric).set(value);
  }

  /** In a task. */
  void add(SearchStats stats) {
    get(Metric.PAIRS).add(stats.pairs());
    get(Metric.EXACT_PAIRS).add(stats.exactPairs());
  }

  /** On the driver: the plan that runs, and for a join with a recall, why that is exact. */
  public void describe(JoinPlan plan, Optional<String> whyExact) {
    outcome = "ran " + plan.name() + whyExact.map(reason -> ", exact because " + reason).orElse("");
    set(Metric.PREDICTED_PAIRS, (long) plan.cost().pairs());
    set(Metric.PREDICTED_SHUFFLE, (long) plan.cost().shuffleRead());
    set(Metric.TASKS, plan.cost().tasks());
    if (!(plan instanceof JoinPlan.ByCell)) {
      set(Metric.RECALL, 1000);
    }
  }

  /** Nothing before the join has been planned. */
  public Optional<String> outcome() {
    return Optional.ofNullable(outcome);
  }

  /** Sends the driver's values to the UI. */
  public void post(SparkContext context) {
    SQLMetrics.postDriverMetricUpdates(
        context,
        context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seq(
            EnumSet.range(Metric.PREDICTED_PAIRS, Metric.RECALL).stream()
                .map(metrics::get)
                .toList()));
  }

  public Map<String, SQLMetric> byKey() {
    return metrics.keySet().stream().collect(Collectors.toMap(metric -> metric.key, metrics::get));
  }
}
