package io.arraylane.planning;

import io.arraylane.clustering.ArraylaneKMeansExec;
import io.arraylane.interop.Scala;
import io.arraylane.join.ArraylaneNearestJoinExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Lets our join and k-means read embeddings where they lie in a batch, though they give rows. */
final class FeedJoin {
  private FeedJoin() {}

  static SparkPlan withBatches(SparkPlan node) {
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
        || (node instanceof ArraylaneNearestJoinExec join && join.readsBatches());
  }
}
