package io.arraylane;

import io.arraylane.interop.Errors;
import io.arraylane.planning.Calls;
import io.arraylane.planning.Injections;
import io.arraylane.shim.SparkVersions;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.stored.StoredSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Arraylane's Java and Scala API, apart from its {@link functions}. */
public final class Arraylane {
  private static final String QUERY_VECTOR = "query_vector";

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
    return call("nearest_join", nearest.arguments(left, right, k));
  }

  /**
   * The k nearest right rows of each query, whose index becomes the column {@code query}. To a
   * score that is a {@code Column}, the queries are {@code query_vector}.
   */
  public static Dataset<Row> nearestJoin(
      float[][] queries, Dataset<?> right, int k, Nearest nearest) {
    List<Row> rows = new ArrayList<>();
    for (float[] query : queries) {
      rows.add(RowFactory.create((long) rows.size(), query));
    }
    StructType schema = StructType.fromDDL("query BIGINT, " + QUERY_VECTOR + " ARRAY<FLOAT>");
    Map<String, Object> arguments =
        nearest.arguments(right.sparkSession().createDataFrame(rows, schema), right, k);
    arguments.computeIfPresent(
        "vector", (name, both) -> List.of(QUERY_VECTOR, ((List<?>) both).get(1)));
    return call("nearest_join", arguments).drop(QUERY_VECTOR);
  }

  /** The k rows whose vectors have the greatest cosine with the query, in order, with a score. */
  public static Dataset<Row> search(Dataset<?> rows, String vector, float[] query, int k) {
    return search(rows, vector, query, k, "cosine", 1);
  }

  /**
   * The k rows nearest to the query, in order, with their {@code score}.
   *
   * @param metric as for {@link Nearest#by(String, String)}
   * @param recall the share of the true neighbours to find, or 1 for an exact search
   */
  public static Dataset<Row> search(
      Dataset<?> rows, String vector, float[] query, int k, String metric, double recall) {
    return call(
        "search",
        Map.of(
            "df", rows, "vector", vector, "query", query, "k", k, "metric", metric, "recall",
            recall));
  }

  /**
   * Goes through the rows in order, and drops each that is within the threshold of a row that was
   * kept. Rows with no score stay.
   *
   * <p>{@code deduplicate(texts, Duplicate.similarity("v", 0.95).orderBy(col("id")))}
   */
  public static Dataset<Row> deduplicate(Dataset<?> rows, Duplicate rule) {
    return call("deduplicate", rule.arguments(rows));
  }

  /**
   * The rows that {@link #deduplicate} drops, each once, beside the nearest earlier kept row. That
   * row's columns have the suffix {@code _right}, and the keys are not repeated.
   */
  public static Dataset<Row> duplicates(Dataset<?> rows, Duplicate rule) {
    return call("duplicates", rule.arguments(rows));
  }

  /**
   * The rows, each with its {@code group}: the least id among the rows that a chain of duplicates
   * connects it with. The rule needs no order.
   */
  public static Dataset<Row> duplicateGroups(Dataset<?> rows, String id, Duplicate rule) {
    Map<String, Object> arguments = rule.arguments(rows);
    arguments.put("id", id);
    return call("duplicate_groups", arguments);
  }

  /** {@link #kmeans(Dataset, String, int, String, int, long)} by L2, in at most 20 steps. */
  public static Dataset<Row> kmeans(Dataset<?> rows, String vector, int k) {
    return call("kmeans", Map.of("df", rows, "vector", vector, "k", k));
  }

  /**
   * The {@code cluster}, {@code centroid} and {@code size} of each of k clusters of a column. Each
   * action on the result clusters again, so cache it to use it twice.
   *
   * @param metric {@code l2} or {@code cosine}
   */
  public static Dataset<Row> kmeans(
      Dataset<?> rows, String vector, int k, String metric, int iterations, long seed) {
    return call(
        "kmeans",
        Map.of(
            "df",
            rows,
            "vector",
            vector,
            "k",
            k,
            "metric",
            metric,
            "iterations",
            iterations,
            "seed",
            seed));
  }

  /**
   * The rows, each with the {@code cluster} of its nearest centroid and its {@code distance} from
   * that, by the metric that the centres were trained with. A row with no score gets NULL in both.
   */
  public static Dataset<Row> assignClusters(Dataset<?> rows, String vector, Dataset<?> centres) {
    return call("assign_clusters", Map.of("df", rows, "vector", vector, "centres", centres));
  }

  /** {@link #assignClusters(Dataset, String, Dataset)} by {@code l2} or {@code cosine}. */
  public static Dataset<Row> assignClusters(
      Dataset<?> rows, String vector, Dataset<?> centres, String metric) {
    return call(
        "assign_clusters",
        Map.of("df", rows, "vector", vector, "centres", centres, "metric", metric));
  }

  /**
   * Builds a vector index, which every search of the table with a recall then uses.
   *
   * @param table a name as in SQL, of a Parquet, Delta or Iceberg table
   * @param metric {@code cosine}, {@code l2} or {@code inner_product}
   */
  public static void createIndex(
      SparkSession session, String table, String name, String column, String metric) {
    onIndexes(session, "CREATE", table, Map.of("name", name, "column", column, "metric", metric));
  }

  /** Adds the table's new files to the index, and removes deleted rows. No answer needs that. */
  public static void refreshIndex(SparkSession session, String table, String name) {
    onIndexes(session, "REFRESH", table, Map.of("name", name));
  }

  /** Removes the index's files. */
  public static void dropIndex(SparkSession session, String table, String name) {
    onIndexes(session, "DROP", table, Map.of("name", name));
  }

  /**
   * The {@code name}, {@code column}, {@code metric}, {@code indexed_files}, {@code
   * unindexed_files} and {@code bytes} of each of the table's vector indexes.
   */
  public static Dataset<Row> indexes(SparkSession session, String table) {
    return onIndexes(session, "SHOW", table, Map.of());
  }

  private static Dataset<Row> onIndexes(
      SparkSession session, String action, String table, Map<String, String> more) {
    Map<String, String> arguments = new HashMap<>(more);
    arguments.putAll(Map.of("action", action, "table", table));
    return Calls.run(session, "arraylane_index", arguments);
  }

  /** Java cannot catch Spark's AnalysisException where it is not declared. */
  private static Dataset<Row> call(String function, Map<String, ?> arguments) {
    Dataset<?> first = (Dataset<?>) arguments.get(arguments.containsKey("df") ? "df" : "left");
    try {
      return Calls.run(first.sparkSession(), function, arguments);
    } catch (Exception error) {
      Optional<String> refusal = Errors.messageAbout(error, function);
      if (refusal.isPresent()) {
        throw new IllegalArgumentException(function + ": " + refusal.get(), error);
      }
      throw error;
    }
  }
}
