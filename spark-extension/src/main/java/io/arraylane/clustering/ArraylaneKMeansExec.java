package io.arraylane.clustering;

import io.arraylane.config.Settings;
import io.arraylane.eval.Operand;
import io.arraylane.interop.PlanNode;
import io.arraylane.plan.KMeans;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.FloatType;
import scala.collection.immutable.Seq;

/** Runs the jobs of k-means when it is executed, and then gives a row for each cluster. */
public final class ArraylaneKMeansExec extends PlanNode {
  private static final long serialVersionUID = 1L;
  private static final String DESCRIPTION = "spark.job.description";

  private final KMeans.Options options;
  private final Attribute column;
  private final Seq<Attribute> output;
  private final SparkPlan child;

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
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SparkContext context = sparkContext();
    String users = context.getLocalProperty(DESCRIPTION);
    Clusterer clusterer =
        new Clusterer(
            options,
            Settings.kernels(),
            stage ->
                context.setJobDescription(
                    (users == null ? "" : users + ", ") + "kmeans: " + stage));
    try {
      UnsafeProjection projection = UnsafeProjection.create(schema());
      List<InternalRow> rows =
          clusterer.run(child, column).stream()
              .<InternalRow>map(cluster -> projection.apply(row(cluster)).copy())
              .toList();
      return JavaSparkContext.fromSparkContext(context).parallelize(rows, 1).rdd();
    } finally {
      context.setJobDescription(users);
    }
  }

  private InternalRow row(Clusterer.Cluster cluster) {
    double[] wide = cluster.centroid();
    float[] narrow = new float[wide.length];
    Operand.narrow(wide, narrow, wide.length);
    boolean isFloat = ((ArrayType) output.apply(1).dataType()).elementType() instanceof FloatType;
    ArrayData centroid =
        isFloat
            ? UnsafeArrayData.fromPrimitiveArray(narrow)
            : UnsafeArrayData.fromPrimitiveArray(wide);
    return new GenericInternalRow(new Object[] {cluster.number(), centroid, cluster.size()});
  }
}
