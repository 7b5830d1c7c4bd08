package io.arraylane.planning;

import io.arraylane.clustering.ArraylaneKMeansExec;
import io.arraylane.interop.Scala;
import io.arraylane.plan.KMeans;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Plans k-means. */
final class KMeansStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof KMeans clusters) {
      return Scala.seqOf(exec(clusters, clusters.output()));
    } else if (plan instanceof Project project
        && project.child() instanceof KMeans clusters
        && !project.references().contains(clusters.output().apply(ArraylaneKMeansExec.SIZE))) {
      // The sizes take a pass over all the rows, so they are left out if nothing reads them.
      List<Attribute> unsized = Scala.list(clusters.output()).subList(0, ArraylaneKMeansExec.SIZE);
      return Scala.seqOf(
          new ProjectExec(project.projectList(), exec(clusters, Scala.seq(unsized))));
    }
    return Scala.seqOf();
  }

  private SparkPlan exec(KMeans clusters, Seq<Attribute> output) {
    return new ArraylaneKMeansExec(
        clusters.options, clusters.column, output, planLater(clusters.child));
  }
}
