package io.arraylane.analysis.registry;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.KMeans;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** {@code SELECT * FROM kmeans(TABLE(t), 'v', 100)}: the clusters of a column. */
public final class KMeansFunction {
  public static final String NAME = "kmeans";
  public static final TableFunction DEFINITION =
      new TableFunction(
          NAME,
          List.of("df", "vector", "k", "metric", "iterations", "seed"),
          3,
          "Returns the cluster, centroid and size of each of k clusters of a vector column. The metric is 'l2' or 'cosine'.",
          KMeansFunction::build);

  private static final int DEFAULT_ITERATIONS = 20;

  private KMeansFunction() {}

  private static LogicalPlan build(TableArguments arguments) {
    LogicalPlan input = arguments.table("df");
    String vector = arguments.text("vector", "");
    long k = arguments.integer("k", 0);
    String metric = arguments.text("metric", "l2");
    long iterations = arguments.integer("iterations", DEFAULT_ITERATIONS);
    long seed = arguments.integer("seed", 0);
    if (k < 1 || k > Integer.MAX_VALUE || iterations < 1 || iterations > Integer.MAX_VALUE) {
      throw Errors.atAnalysis(
          NAME,
          "k and iterations must be positive integers, but are %d and %d".formatted(k, iterations));
    } else if (!metric.equalsIgnoreCase("l2") && !metric.equalsIgnoreCase("cosine")) {
      throw Errors.atAnalysis(
          NAME, "the metric must be 'l2' or 'cosine', but is '%s'".formatted(metric));
    } else if (input.isStreaming()) {
      throw Errors.atAnalysis(
          NAME, "the input cannot be a stream; cluster each batch in foreachBatch");
    }
    Expression column = arguments.vector(vector, input);
    if (!(column.dataType() instanceof ArrayType list
        && list.elementType() instanceof NumericType)) {
      throw Errors.atAnalysis(
          NAME,
          "%s must be an array of numbers, but is %s"
              .formatted(vector, column.dataType().simpleString()));
    }
    DataType element =
        list.elementType() instanceof FloatType ? DataTypes.FloatType : DataTypes.DoubleType;
    StructType columns =
        new StructType()
            .add("cluster", DataTypes.IntegerType, false)
            .add("centroid", new ArrayType(element, false), false)
            .add("size", DataTypes.LongType, false);
    Alias embedding = Trees.alias(column, "embedding");
    List<Attribute> found =
        Arrays.stream(columns.fields()).<Attribute>map(DataTypeUtils::toAttribute).toList();
    KMeans clusters =
        new KMeans(
            new KMeans.Options((int) k, metric.equalsIgnoreCase("cosine"), (int) iterations, seed),
            embedding.toAttribute(),
            Scala.seq(found),
            new Project(Trees.named(List.of(embedding)), input));
    // Spark gives new ids to a projection's aliases where a plan is used twice, but not to ours.
    return Trees.mapColumns(clusters, (i, each) -> Trees.alias(each, each.name()));
  }
}
