package io.arraylane.planning;

import io.arraylane.clustering.ArraylaneKMeansExec;
import io.arraylane.interop.Scala;
import io.arraylane.plan.KMeans;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Plans k-means. */
final class KMeansStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return plan instanceof KMeans clusters
        ? Scala.seqOf(
            new ArraylaneKMeansExec(
                clusters.options, clusters.column, clusters.output(), planLater(clusters.child)))
        : Scala.seqOf();
  }
}
