package io.arraylane;

import static io.arraylane.JoinArguments.columnName;
import static io.arraylane.JoinArguments.named;
import static io.arraylane.JoinArguments.require;
import static io.arraylane.JoinArguments.vectorName;
import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.when;

import io.arraylane.planning.NearestJoins;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.StructType;

/**
 * What {@link Arraylane#nearestJoin(Dataset, Dataset, int, Nearest)} ranks by, and its options. As
 * with Spark's readers, each method changes this object and returns it.
 *
 * <p>A right column that has a namesake on the left gets the suffix {@code _right}, and the score
 * and the conditions may call it that. A score that is a {@code Column} and needs no such name
 * leaves the names alone.
 */
public final class Nearest {
  private static final Map<String, String> METRICS =
      new TreeMap<>(
          Map.of(
              "cosine",
              "array_cosine_similarity",
              "l2",
              "array_distance",
              "inner_product",
              "array_inner_product",
              "l1",
              "array_l1_distance",
              "hamming",
              "array_hamming_distance",
              "jaccard",
              "array_jaccard_distance",
              "maxsim",
              "array_maxsim"));
  private static final String QUERY_VECTOR = "query_vector";
  // Working columns, which the result does not have.
  private static final String HASH = "__nearest_hash";
  private static final String ROW = "__nearest_row";
  private static final String MATCHED = "__nearest_matched";
  private static final String SCORE = "__nearest_score";

  private record Metric(String function, String leftVector, String rightVector) {}

  // One of these two is null.
  private final Column by;
  private final Metric metric;
  private final List<String> keys = new ArrayList<>();
  private final List<Column> conditions = new ArrayList<>();
  private String how = "inner";
  private String score;
  private String rank;
  private Double recall;

  private Nearest(Column by, Metric metric) {
    this.by = by;
    this.metric = metric;
  }

  /** A number that rises or falls with a distance or similarity of a vector from each side. */
  public static Nearest by(Column score) {
    return new Nearest(score, null);
  }

  /** {@code cosine}, {@code l2}, {@code inner_product} or {@code l1}, of both sides' column. */
  public static Nearest by(String metric, String vector) {
    return by(metric, vector, vector);
  }

  /** For sides that name their vectors differently. */
  public static Nearest by(String metric, String leftVector, String rightVector) {
    require(
        METRICS.containsKey(metric),
        "the metric must be one of %s, but is '%s'".formatted(METRICS.keySet(), metric));
    return new Nearest(null, new Metric(METRICS.get(metric), leftVector, rightVector));
  }

  /** {@code inner}, or {@code left} to keep the left rows that have no match. */
  public Nearest how(String type) {
    how = type;
    return this;
  }

  /** Pairs only rows in which these columns are equal. The result has each once. */
  public Nearest on(String key, String... more) {
    keys.add(key);
    keys.addAll(List.of(more));
    return this;
  }

  /** A condition that a pair must pass before it is ranked. */
  public Nearest where(Column condition) {
    conditions.add(condition);
    return this;
  }

  /** The same, in SQL. */
  public Nearest where(String condition) {
    return where(expr(condition));
  }

  /** Adds a column with the score. */
  public Nearest score(String name) {
    score = name;
    return this;
  }

  /** Adds a column with 1 for a left row's nearest, 2 for the next, and so on. */
  public Nearest rank(String name) {
    rank = name;
    return this;
  }

  /** The share of the true neighbours to find. Without it, the join is exact. */
  public Nearest recall(double share) {
    recall = JoinArguments.checkedRecall(share);
    return this;
  }

  Dataset<Row> join(float[][] queries, Dataset<?> right, int k) {
    List<Row> rows = new ArrayList<>();
    for (float[] query : queries) {
      rows.add(RowFactory.create((long) rows.size(), query));
    }
    StructType schema = StructType.fromDDL("query BIGINT, " + QUERY_VECTOR + " ARRAY<FLOAT>");
    Dataset<Row> left = right.sparkSession().createDataFrame(rows, schema);
    return join(left, QUERY_VECTOR, right, k).drop(QUERY_VECTOR);
  }

  Dataset<Row> join(Dataset<?> left, Dataset<?> right, int k) {
    return join(left, metric == null ? null : metric.leftVector, right, k);
  }

  private Dataset<Row> join(Dataset<?> left, String leftVector, Dataset<?> right, int k) {
    Map<String, String> newNames = JoinArguments.suffixed(left, right);
    List<String> names = resultNames(left, right, newNames);
    // The other columns keep their names until after the join, so that right.col("id") finds one.
    Map<String, String> renamedFirst = new HashMap<>(mentionsAny(newNames) ? newNames : Map.of());
    Column value = by;
    if (metric != null) {
      String vector = vectorName(metric.rightVector, right);
      renamedFirst.put(vector, newNames.getOrDefault(vector, vector));
      value =
          call_function(
              metric.function,
              named(vectorName(leftVector, left)),
              named(renamedFirst.get(vector)));
    }
    Column condition = conditions.stream().reduce(nearestBy(value, k, recall), Column::and);
    List<String> repeatedKeys = new ArrayList<>();
    for (String key : keys) {
      String ours = columnName("on", key, left);
      String theirs = columnName("on", key, right);
      renamedFirst.put(theirs, newNames.get(theirs));
      repeatedKeys.add(newNames.get(theirs));
      condition = condition.and(named(ours).equalTo(named(newNames.get(theirs))));
    }
    Dataset<Row> joined =
        search(
            left,
            renamedFirst.isEmpty() ? right : right.withColumnsRenamed(renamedFirst),
            value,
            condition);
    if (metric != null && !newNames.isEmpty()) {
      joined = joined.toDF(names.toArray(String[]::new));
    }
    return joined.drop(repeatedKeys.toArray(String[]::new));
  }

  /** {@code recall} is null for an exact search. */
  static Column nearestBy(Column value, int k, Double recall) {
    return recall == null ? functions.nearest_by(value, k) : functions.nearest_by(value, k, recall);
  }

  /** The join, with the score and the rank if they are wanted. */
  private Dataset<Row> search(Dataset<?> left, Dataset<?> right, Column value, Column condition) {
    if (score == null && rank == null) {
      return NearestJoins.planned(left.join(right, condition, how));
    }
    boolean outer = how.toLowerCase(Locale.ROOT).startsWith("left");
    Dataset<?> numbered =
        rank == null
            ? left
            : left.withColumn(HASH, JoinArguments.rowHash(left))
                .withColumn(ROW, monotonically_increasing_id());
    Dataset<Row> joined =
        numbered.join(outer ? right.withColumn(MATCHED, lit(true)) : right, condition, how);
    Dataset<Row> scored =
        NearestJoins.planned(joined).withColumn(SCORE, outer ? when(col(MATCHED), value) : value);
    if (score != null) {
      scored = scored.withColumn(score, col(SCORE));
    }
    if (rank != null) {
      Column order = NearestJoins.largestIsNearest(joined) ? col(SCORE).desc() : col(SCORE).asc();
      Column place = row_number().over(Window.partitionBy(HASH, ROW).orderBy(order));
      // A retried task may number its rows anew, so their contents choose their partitions.
      scored = scored.repartition(col(HASH)).withColumn(rank, when(col(SCORE).isNotNull(), place));
    }
    return scored.drop(HASH, ROW, MATCHED, SCORE);
  }

  private List<String> resultNames(
      Dataset<?> left, Dataset<?> right, Map<String, String> newNames) {
    List<String> names = new ArrayList<>(List.of(left.columns()));
    Stream.of(right.columns()).forEach(name -> names.add(newNames.getOrDefault(name, name)));
    for (String added : new String[] {score, rank}) {
      if (added != null) {
        require(
            !JoinArguments.isAmong(added, names),
            "a score or a rank must name a new column, but there is one named '%s'"
                .formatted(added));
        names.add(added);
      }
    }
    return names;
  }

  private boolean mentionsAny(Map<String, String> newNames) {
    String text = by + " " + conditions;
    return newNames.values().stream()
        .map(name -> Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)"))
        .anyMatch(name -> name.matcher(text).find());
  }
}
