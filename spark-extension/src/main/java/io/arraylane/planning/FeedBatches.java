package io.arraylane.planning;

import io.arraylane.aggregate.ArraylaneAggregateExec;
import io.arraylane.clustering.ArraylaneKMeansExec;
import io.arraylane.interop.Scala;
import io.arraylane.join.ArraylaneNearestJoinExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Lets our join, k-means and aggregate read embeddings where they lie in a batch, though they give
 * rows.
 */
final class FeedBatches {
  private FeedBatches() {}

  static SparkPlan rewrite(SparkPlan node) {
    return readsBatches(node)
        ? node.mapChildren(child -> UseBatches.inBatches(child).orElse(child))
        : node;
  }

  /** Spark puts a transition below every operator that gives rows. */
  static SparkPlan withoutTransitions(SparkPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                readsBatches(node)
                    ? node.mapChildren(
                        child -> child instanceof ColumnarToRowExec rows ? rows.child() : child)
                    : node));
  }

  static boolean readsBatches(SparkPlan node) {
    return node instanceof ArraylaneKMeansExec
        || (node instanceof ArraylaneAggregateExec aggregate && aggregate.readsBatches())
        || (node instanceof ArraylaneNearestJoinExec join && join.readsBatches());
  }
}
