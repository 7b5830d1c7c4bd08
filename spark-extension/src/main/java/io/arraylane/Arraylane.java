package io.arraylane;

import io.arraylane.analysis.registry.KMeansFunction;
import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.interop.Columns;
import io.arraylane.planning.Injections;
import io.arraylane.shim.SparkVersions;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.stored.StoredSizes;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Arraylane's Java and Scala API, apart from its {@link functions}. */
public final class Arraylane {
  private Arraylane() {}

  /**
   * Adds the functions to a session that is already running. There they check sizes but return
   * plain lists; the type and the fast operators need {@link ArraylaneExtensions}.
   */
  public static void register(SparkSession session) {
    SparkVersions.requireSupported();
    Injections.intoRunning(session);
  }

  /** {@code element[size]}, for {@code Column.cast} and {@link #schema}. */
  public static ArrayType fixedArrayType(DataType element, int size) {
    return FixedArrayType.of(element, size);
  }

  /**
   * The schema with its sizes in field metadata, for a reader: Spark rebuilds the types of the
   * schema that it is given, and only metadata survives that.
   */
  public static StructType schema(StructType columns) {
    return new StructType(
        Arrays.stream(columns.fields()).map(StoredSizes::stored).toArray(StructField[]::new));
  }

  /** An inner {@link #nearestJoin(Dataset, Dataset, int, Column, String)}. */
  public static Dataset<Row> nearestJoin(Dataset<?> left, Dataset<?> right, int k, Column by) {
    return nearestJoin(left, right, k, by, "inner");
  }

  /**
   * Each left row beside its k nearest right rows, exactly. A pair whose score is NULL is dropped.
   *
   * @param by a distance (the least is nearest) or a similarity (the greatest is) of a vector from
   *     each side
   * @param how {@code inner}, or {@code left} to keep the left rows that have no match
   */
  public static Dataset<Row> nearestJoin(
      Dataset<?> left, Dataset<?> right, int k, Column by, String how) {
    return nearestJoin(left, right, k, Nearest.by(by).how(how));
  }

  /**
   * Each left row beside its k nearest right rows, with keys, a score, a rank or a recall.
   *
   * <p>{@code nearestJoin(items, items, 10, Nearest.by("cosine", "v").where("id <> id_right"))}
   */
  public static Dataset<Row> nearestJoin(
      Dataset<?> left, Dataset<?> right, int k, Nearest nearest) {
    return nearest.join(left, right, k);
  }

  /**
   * The k nearest right rows of each query, whose index becomes the column {@code query}. To a
   * score that is a {@code Column}, the queries are {@code query_vector}.
   */
  public static Dataset<Row> nearestJoin(
      float[][] queries, Dataset<?> right, int k, Nearest nearest) {
    return nearest.join(queries, right, k);
  }

  /**
   * The rows that have no earlier row within the threshold. Rows with no score stay.
   *
   * <p>{@code deduplicate(texts, Duplicate.similarity("v", 0.95).orderBy(col("id")))}
   */
  public static Dataset<Row> deduplicate(Dataset<?> rows, Duplicate rule) {
    return new DuplicateSearch(rows, rule).staying();
  }

  /**
   * The rows that {@link #deduplicate} drops, each once, beside the nearest earlier row. That row's
   * columns have the suffix {@code _right}, and the keys are not repeated.
   */
  public static Dataset<Row> duplicates(Dataset<?> rows, Duplicate rule) {
    return new DuplicateSearch(rows, rule).going();
  }

  /** {@link #kmeans(Dataset, String, int, String, int, long)} by L2, in at most 20 steps. */
  public static Dataset<Row> kmeans(Dataset<?> rows, String vector, int k) {
    return kmeans(rows, vector, k, "l2", KMeansFunction.DEFAULT_ITERATIONS, 0);
  }

  /**
   * The {@code cluster}, {@code centroid} and {@code size} of each of k clusters of a column. Each
   * action on the result clusters again, so cache it to use it twice.
   *
   * @param metric {@code l2} or {@code cosine}
   */
  public static Dataset<Row> kmeans(
      Dataset<?> rows, String vector, int k, String metric, int iterations, long seed) {
    if (!LateRegistration.hasExtension(rows.sparkSession())) {
      register(rows.sparkSession());
    }
    return Columns.rewritten(
        rows.toDF(), plan -> KMeansFunction.over(plan, vector, k, metric, iterations, seed));
  }
}
