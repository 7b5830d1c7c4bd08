package io.arraylane.clustering;

import io.arraylane.config.Settings;
import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.KMeans;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.StoredRows;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Runs the jobs of k-means when its rows are first needed, and then gives a row for each cluster.
 */
public final class ArraylaneKMeansExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  /** The place of the clusters' sizes in the output, which may end before it. */
  public static final int SIZE = 2;

  private final KMeans.Options options;
  private final Attribute column;
  private final Seq<Attribute> output;
  private final SparkPlan child;

  private SQLMetric pairs;

  public ArraylaneKMeansExec(
      KMeans.Options options, Attribute column, Seq<Attribute> output, SparkPlan child) {
    super(options, column, output, child);
    this.options = options;
    this.column = column;
    this.output = output;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(Map.of("pairs", pairs()));
  }

  private synchronized SQLMetric pairs() {
    if (pairs == null) {
      pairs = SQLMetrics.createMetric(sparkContext(), "pairs scored");
    }
    return pairs;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SparkContext context = sparkContext();
    Kernels kernels = Settings.kernels();
    return Jobs.deferred(
        this,
        () ->
            rows(
                new Clusterer(context, pairs())
                    .run(child, column, options, output.size() > SIZE, kernels),
                schema()));
  }

  /** In one partition, by cluster. */
  private static RDD<InternalRow> rows(StoredVectors centroids, StructType schema) {
    return StoredRows.tasks(
        List.of(centroids.all()),
        List.of(centroids.stored()),
        InternalRow.class,
        all -> {
          UnsafeProjection projection = UnsafeProjection.create(schema);
          return Iterators.each(
              centroids.readInOrder(all),
              centroid -> {
                Object[] values = {
                  (int) centroid.id(),
                  ElementReader.toUnsafeArray(centroid.vector()),
                  centroid.weight()
                };
                return projection.apply(new GenericInternalRow(values));
              });
        });
  }
}
