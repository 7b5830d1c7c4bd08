package io.arraylane.vectorindex.search;

import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.shuffle.Jobs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/** Runs an {@link IndexSearch}. {@link SearchRun} has the stages. */
public final class ArraylaneIndexSearchExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  final IndexQuery query;
  final boolean hasOneQuery;
  final Attribute position;
  final List<PairLayout.Source> sources;
  final SparkPlan left;
  final SparkPlan right;
  final SparkPlan positions;
  private final Seq<Attribute> output;
  private Map<String, SQLMetric> counters;

  /**
   * Public for Spark, which copies a node through its constructor.
   *
   * @param hasOneQuery whether the left side is known to have at most one row
   * @param sources where each column of the output comes from
   */
  public ArraylaneIndexSearchExec(
      IndexQuery query,
      boolean hasOneQuery,
      Attribute position,
      List<PairLayout.Source> sources,
      Seq<Attribute> output,
      SparkPlan left,
      SparkPlan right,
      SparkPlan positions) {
    super(query, hasOneQuery, position, sources, output, left, right, positions);
    this.query = query;
    this.hasOneQuery = hasOneQuery;
    this.position = position;
    this.sources = sources;
    this.output = output;
    this.left = left;
    this.right = right;
    this.positions = positions;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  /** So Spark sorts the matches of one query without a shuffle. */
  @Override
  public Partitioning outputPartitioning() {
    return hasOneQuery ? SinglePartition$.MODULE$ : super.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(counters());
  }

  synchronized Map<String, SQLMetric> counters() {
    if (counters == null) {
      counters = new HashMap<>();
      for (Counter each : Counter.values()) {
        counters.put(
            each.key,
            each == Counter.BYTES
                ? SQLMetrics.createSizeMetric(sparkContext(), each.label, -1)
                : SQLMetrics.createMetric(sparkContext(), each.label));
      }
    }
    return counters;
  }

  @Override
  public String simpleString(int maxFields) {
    return nodeName() + " " + query;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return Jobs.deferred(this, () -> new SearchRun(this).rows());
  }
}
