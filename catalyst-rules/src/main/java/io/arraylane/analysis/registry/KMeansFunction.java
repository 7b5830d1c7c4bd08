package io.arraylane.analysis.registry;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.KMeans;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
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
  private static final int MAX_K = 1_000_000;
  private static final List<String> METRICS = List.of("l2", "cosine");

  private KMeansFunction() {}

  /** The argument {@code metric}, in lower case. */
  public static String metric(TableArguments arguments) {
    String metric = arguments.text("metric", "l2");
    String lower = metric.toLowerCase(Locale.ROOT);
    arguments.require(
        METRICS.contains(lower), "the metric must be 'l2' or 'cosine', but is '%s'", metric);
    return lower;
  }

  /** The metric of a column of centroids, unless the column has lost it. */
  public static Optional<String> trainedBy(Attribute centroid) {
    Optional<String> comment = Scala.optional(Trees.field(centroid).getComment());
    return METRICS.stream().filter(each -> comment.equals(Optional.of(comment(each)))).findAny();
  }

  /**
   * The metric is kept in the column's comment, as every table format stores that. Saved centres
   * have this text, so it must not change.
   */
  private static String comment(String metric) {
    return "k-means centroid, metric " + metric;
  }

  private static LogicalPlan build(TableArguments arguments) {
    LogicalPlan input = arguments.table("df");
    String vector = arguments.text("vector", "");
    long k = arguments.integer("k", 0);
    String metric = metric(arguments);
    long iterations = arguments.integer("iterations", DEFAULT_ITERATIONS);
    arguments.require(
        k >= 1 && iterations >= 1 && iterations <= Integer.MAX_VALUE,
        "k and iterations must be positive integers, but are %d and %d",
        k,
        iterations);
    arguments.require(k <= MAX_K, "k must be at most %d, but is %d", MAX_K, k);
    arguments.require(
        !input.isStreaming(), "the input cannot be a stream; cluster each batch in foreachBatch");
    Expression column = arguments.vector(vector, input);
    DataType element = column.dataType() instanceof ArrayType list ? list.elementType() : null;
    arguments.require(
        element instanceof NumericType,
        "%s must be an array of numbers, but is %s",
        vector,
        column.dataType().simpleString());
    DataType precision = element instanceof FloatType ? DataTypes.FloatType : DataTypes.DoubleType;
    StructType columns =
        new StructType()
            .add("cluster", DataTypes.IntegerType, false)
            .add("centroid", new ArrayType(precision, false), false, comment(metric))
            .add("size", DataTypes.LongType, false);
    Alias embedding = Trees.alias(column, "embedding");
    return new KMeans(
        new KMeans.Options(
            (int) k, metric.equals("cosine"), (int) iterations, arguments.integer("seed", 0)),
        embedding.toAttribute(),
        Scala.seq(Arrays.stream(columns.fields()).map(DataTypeUtils::toAttribute).toList()),
        new Project(Trees.named(List.of(embedding)), input));
  }
}
