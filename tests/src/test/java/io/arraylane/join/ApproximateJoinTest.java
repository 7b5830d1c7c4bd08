package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.Arraylane;
import io.arraylane.Duplicate;
import io.arraylane.Nearest;
import io.arraylane.config.Settings;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins with a recall, against the exact join. Calibration sees at most an eighth of the rows. */
public class ApproximateJoinTest {
  private static final String JOIN = "ArraylaneNearestJoin";
  private static final String PATH = TestSpark.newPath().toString();
  private static final int ROWS = 12_000;
  private static final int SIZE = 32;

  private final SparkSession spark = TestSpark.newSession();

  /** Clusters of unequal norms; rows between those clusters; and noise. */
  @BeforeAll
  static void write() {
    Random random = new Random(1);
    double[][] centres = new double[300][];
    Arrays.setAll(centres, unused -> random.doubles(SIZE, -1, 1).toArray());
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      double[] own = centres[random.nextInt(centres.length)];
      double[] other = centres[random.nextInt(centres.length)];
      double norm = 1 + random.nextDouble() / 2;
      Float[][] vectors = new Float[3][SIZE];
      for (int i = 0; i < SIZE; i++) {
        vectors[0][i] = (float) (norm * (own[i] + 0.3 * random.nextGaussian()));
        vectors[1][i] = (float) (own[i] + 0.7 * other[i] + 0.2);
        vectors[2][i] = (float) random.nextGaussian();
      }
      vectors[0][0] = id % 500 == 1 ? Float.NaN : vectors[0][0];
      rows.add(RowFactory.create(id, id % 500 == 2 ? null : vectors[0], vectors[1], vectors[2]));
    }
    TestSpark.newSession()
        .createDataFrame(
            rows,
            StructType.fromDDL("id INT, v ARRAY<FLOAT>, stranger ARRAY<FLOAT>, noise ARRAY<FLOAT>"))
        .write()
        .parquet(PATH);
  }

  @BeforeEach
  void read() {
    // So small a join is worth approximating only where all the engine's scales are small.
    spark.conf().set(Settings.BATCH_BYTES, "1k");
    spark.read().parquet(PATH).createOrReplaceTempView("t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          array_distance(a.v, b.v)                   # true                 # 0.9
          array_cosine_similarity(a.stranger, b.v)   # true                 # 0.8
          array_inner_product(a.stranger, b.v)       # a.id <> b.id         # 0.8
          """)
  void findsTheRecallForAFractionOfThePairs(String score, String condition, double recall) {
    Dataset<Row> join = nearest(score, condition, recall);
    assertRecall(join, nearest(score, condition, 1), recall);
    assertThat(Plans.metric(join, JOIN, "cells")).isPositive();
    assertThat(Plans.metric(join, JOIN, "recall")).isBetween((long) (1000 * recall), 999L);
    assertThat(Plans.metric(join, JOIN, "pairs")).isLessThan((long) ROWS * ROWS / 4);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"(a.id + b.id) % 40 = 0", "a.id % 200 = b.id % 200", "a.id % 2 = b.id % 2"})
  void holdsUnderAConditionOrAKey(String condition) {
    String score = "array_distance(a.stranger, b.v)";
    assertRecall(nearest(score, condition, 0.8), nearest(score, condition, 1), 0.8);
  }

  @Test
  void holdsWhenEachRowsNearestAreExcluded() {
    String score = "array_distance(a.stranger, b.v)";
    TestSpark.parquetCopy(nearest(score, "a.id % 3 > 0", 1).select("id", "other"))
        .createOrReplaceTempView("seen");
    String unseen = "NOT EXISTS (SELECT 1 FROM seen WHERE seen.id = a.id AND seen.other = b.id)";
    Dataset<Row> join = nearest(score, unseen, 0.8);
    List<Row> found = assertRecall(join, nearest(score, unseen, 1), 0.8);
    Set<Row> seen = new HashSet<>(spark.table("seen").collectAsList());
    assertThat(found).noneMatch(row -> seen.contains(RowFactory.create(row.get(0), row.get(1))));
    assertThat(Plans.metric(join, JOIN, "cells")).isPositive();
  }

  /** In a self-join, the rows that trained the cells could flatter the calibration. */
  @Test
  void theMeasuredRecallIsThatOfAllRows() {
    String score = "array_distance(a.stranger, b.stranger)";
    Dataset<Row> join = nearest(score, "a.id <> b.id", 0.6);
    Set<Row> truth = new HashSet<>(nearest(score, "a.id <> b.id", 1).collectAsList());
    double found = (double) join.collectAsList().stream().filter(truth::contains).count();
    assertThat(Plans.metric(join, JOIN, "cells")).isPositive();
    assertThat(found / truth.size())
        .isGreaterThanOrEqualTo(0.6)
        .isCloseTo((double) Plans.metric(join, JOIN, "recall") / 1000, within(0.025));
  }

  @Test
  void aRowWhoseCellsHoldTooFewIsSearchedExactly() {
    String score = "array_distance(a.stranger, b.v)";
    String condition = "a.id % 100 > 0 OR (a.id + b.id) % 3000 = 0";
    Dataset<Row> join = nearest(score, condition, 0.5);
    List<Row> found = assertRecall(join, nearest(score, condition, 1), 0.5);
    assertThat(Plans.metric(join, JOIN, "cells")).isPositive();
    assertThat(nearest(score, condition, 0.5).collectAsList())
        .as("another run")
        .hasSameSizeAs(found)
        .allMatch(new HashSet<>(found)::contains);
  }

  @Test
  void noiseIsSearchedExactly() {
    Dataset<Row> join = nearest("array_distance(a.noise, b.noise)", "true", 0.95);
    assertThat(join.collectAsList()).hasSize(5 * ROWS);
    assertThat(Plans.metric(join, JOIN, "cells")).isZero();
    assertThat(Plans.metric(join, JOIN, "recall")).isEqualTo(1000);
  }

  @Test
  void aThresholdFindsNoFalsePair() {
    spark.conf().set(Settings.BATCH_BYTES, "400b");
    String sql =
        "SELECT a.id, b.id FROM t a JOIN (SELECT * FROM t WHERE id > 0) b ON approx_within(array_cosine_similarity(a.v, b.v), 0.87, %s) AND a.id <> b.id";
    Dataset<Row> join = spark.sql(sql.formatted(0.8));
    Set<Row> exact = new HashSet<>(spark.sql(sql.formatted(1)).collectAsList());
    List<Row> found = join.collectAsList();
    assertThat(found.stream().distinct().filter(exact::contains).count())
        .isEqualTo(found.size())
        .isGreaterThan(exact.size() * 8 / 10);
    assertThat(Plans.metric(join, JOIN, "cells")).isPositive();
  }

  @Test
  void theApiAndSparksSyntaxPassTheirRecallOn() {
    Dataset<Row> rows = spark.table("t").select("id", "v");
    assertThat(Plans.text(Arraylane.nearestJoin(rows, rows, 3, Nearest.by("l2", "v").recall(0.7))))
        .contains("recall 0.7");
    assertThat(
            Plans.text(
                Arraylane.deduplicate(
                    rows, Duplicate.similarity("v", 0.9).orderBy(rows.col("id")).recall(0.6))))
        .contains("ArraylaneDuplicates", "recall 0.6");
    if (TestSpark.isAtLeast("4.2")) {
      String sql = "SELECT * FROM t a JOIN t b %s NEAREST 1 BY DISTANCE array_distance(a.v, b.v)";
      assertThat(Plans.text(spark.sql(sql.formatted("APPROX")))).contains("recall 0.95");
      assertThat(Plans.text(spark.sql(sql.formatted("EXACT")))).doesNotContain("recall");
    }
  }

  @Test
  void badInputIsNamed() {
    for (String recall : List.of("0", "1.5", "NULL", "a.id")) {
      assertThatThrownBy(
              () ->
                  spark.sql(
                      "SELECT * FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 1, %s)"
                          .formatted(recall)))
          .hasMessageContaining("the recall must be a constant above 0 and at most 1");
    }
    assertThatThrownBy(
            () ->
                nearest("array_distance(a.v, slice(b.v, 1, if(b.id = 77, 3, 32)))", "true", 0.9)
                    .collect())
        .hasMessageContaining("sizes differ (left is 32, right is 3)");
    assertThat(nearest("array_distance(a.v, b.v)", "b.id < 0", 0.9).where("other IS NULL").count())
        .isEqualTo(ROWS);
  }

  private Dataset<Row> nearest(String score, String condition, double recall) {
    return spark.sql(
        "SELECT a.id, b.id AS other, %s FROM t a LEFT JOIN t b ON nearest_by(%1$s, 5, %s) AND (%s)"
            .formatted(score, recall, condition));
  }

  /** A found pair counts only with its exact score. Each row must have as many pairs as exist. */
  private static List<Row> assertRecall(Dataset<Row> join, Dataset<Row> exact, double recall) {
    List<Row> found = join.collectAsList();
    Set<Row> truth = new HashSet<>(exact.collectAsList());
    Function<Collection<Row>, Map<Object, Long>> counts =
        rows ->
            rows.stream().collect(Collectors.groupingBy(row -> row.get(0), Collectors.counting()));
    assertThat(new HashSet<>(found).size()).isEqualTo(found.size());
    assertThat(counts.apply(found).equals(counts.apply(truth)))
        .as("as many pairs for each row")
        .isTrue();
    assertThat((double) found.stream().filter(truth::contains).count() / truth.size())
        .isGreaterThanOrEqualTo(recall);
    return found;
  }
}
