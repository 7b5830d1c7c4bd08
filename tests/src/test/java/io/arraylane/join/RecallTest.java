package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The recall for rows that are unlike the rest, and approximate joins that must not fall to all
 * pairs.
 */
public class RecallTest {
  private static final String JOIN = "ArraylaneNearestJoin";
  private static final int ROWS = 12_000;
  private static final int SIZE = 32;

  private final SparkSession spark = TestSpark.newSession();
  private final Random random = new Random(Long.getLong("seed", 1));
  private final float[][] topics =
      Stream.generate(() -> moved(new float[SIZE], 0.6)).limit(150).toArray(float[][]::new);
  private final List<float[]> texts =
      Stream.generate(this::text).limit(ROWS).collect(Collectors.toList());

  @BeforeEach
  void shrinkTheScale() {
    spark.conf().set(Settings.BATCH_BYTES, "2k");
  }

  @Test
  void aFewRowsThatOwnMostPairsKeepTheirShare() {
    float[] popular = text();
    table("r", ROWS, id -> id < 2000 ? moved(popular, 0.03) : texts.get(id));
    table(
        "l",
        ROWS - 2000,
        id -> id % 2000 == 7 ? moved(popular, 0.15) : moved(texts.get(2000 + id), 0.01));
    String sql =
        "SELECT l.id, r.id FROM l JOIN r ON approx_within(array_cosine_similarity(l.v, r.v), 0.95, %s)";
    Set<Row> truth = pairs(spark.sql(sql.formatted(1)));
    assertThat(truth.stream().filter(pair -> pair.getInt(0) % 2000 == 7).count())
        .isGreaterThan(truth.size() / 3);
    Dataset<Row> join = spark.sql(sql.formatted(0.95));
    assertThat(recall(pairs(join), truth, id -> true)).isGreaterThanOrEqualTo(0.95);
    assertThat(Plans.text(join)).contains("ran by cell");
  }

  /** The other left rows are lightly changed right rows, which need next to no search. */
  @ParameterizedTest
  @CsvSource({"1, 50, false", "10, 50, true", "10, 400, true"})
  void rareLeftRowsWithFarNeighboursKeepMostOfTheRecall(int k, int oneIn, boolean areForeign) {
    table("r", ROWS, texts::get);
    table(
        "l",
        ROWS,
        id ->
            id % oneIn > 0
                ? moved(texts.get(id), 0.01)
                : areForeign ? moved(new float[SIZE], 0.7) : text());
    assertHardRowsKeepUp(
        "nearest_by(array_distance(l.v, r.v), " + k + ", %s)", id -> id % oneIn == 0);
  }

  @Test
  void soDoRowsWhoseConditionPassesFewRightRows() {
    table("r", ROWS, texts::get);
    table("l", ROWS, id -> text());
    assertHardRowsKeepUp(
        "nearest_by(array_distance(l.v, r.v), 2, %s) AND (l.id %% 50 > 0 OR (l.id + r.id) %% 101 = 0)",
        id -> id % 50 == 0);
  }

  @Test
  void soDoRowsWithARareKey() {
    table("r", ROWS, texts::get);
    table("l", ROWS, id -> text());
    Dataset<Row> join =
        assertHardRowsKeepUp(
            "nearest_by(array_distance(l.v, r.v), 5, %s) AND least(l.id %% 200, 4) = least(r.id %% 200, 4)",
            id -> id % 200 < 4);
    assertThat(Plans.metric(join, JOIN, "pairs")).isLessThan((long) ROWS * ROWS / 4);
  }

  private Dataset<Row> assertHardRowsKeepUp(String condition, IntPredicate isHard) {
    String sql = "SELECT l.id, r.id FROM l JOIN r ON " + condition;
    Set<Row> truth = pairs(spark.sql(sql.formatted(1)));
    Dataset<Row> join = spark.sql(sql.formatted(0.9));
    Set<Row> found = pairs(join);
    assertThat(Plans.text(join)).contains("ran by cell");
    assertThat(found.size()).isEqualTo(truth.size());
    assertThat(recall(found, truth, id -> true)).isGreaterThanOrEqualTo(0.9);
    assertThat(recall(found, truth, isHard)).isGreaterThanOrEqualTo(0.75);
    return join;
  }

  @Test
  void rareDuplicatesAreFoundWithoutScoringAllPairs() {
    table("t", ROWS, id -> id % 500 == 1 ? moved(texts.get(id - 1), 0.05) : texts.get(id));
    Dataset<Row> join =
        spark.sql(
            "SELECT a.id, b.id FROM t a JOIN t b ON approx_within(array_cosine_similarity(a.v, b.v), 0.99, 0.95) AND a.id < b.id");
    assertThat(pairs(join))
        .allMatch(pair -> pair.getInt(0) % 500 == 0 && pair.getInt(1) == pair.getInt(0) + 1)
        .hasSizeGreaterThanOrEqualTo(22);
    // Nearly all of these are the sample's, which is a smaller share of a larger table.
    assertThat(Plans.metric(join, JOIN, "pairs")).isLessThan((long) ROWS * ROWS / 10);

    Dataset<Row> removed =
        spark.sql(
            "SELECT * FROM duplicates(TABLE(t), 'v', similarity => 0.99, order_by => 'id', recall => 0.95)");
    assertThat(removed.collectAsList())
        .allMatch(
            row -> row.getInt(0) % 500 == 1 && row.<Integer>getAs("id_right") == row.getInt(0) - 1)
        .hasSizeGreaterThanOrEqualTo(22);
    assertThat(Plans.metric(removed, "Arraylane", "pairs")).isBetween(1L, (long) ROWS * ROWS / 10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          array_distance(l.v, r.v)                    # 850 # 0.9  # ''
          array_distance(l.v, r.v)                    # 3   # 0.9  # , md5(repeat(l.text, 2)), md5(r.text)
          array_distance(l.v, r.v) + r.id % 7 / 50    # 3   # 0.9  # ''
          """)
  void aLargeKAWidePayloadAndAMixedScoreStayApproximate(
      String score, int k, double recall, String more) {
    // Few, large topics, so that even 850 neighbours lie in a small part of the table.
    table("r", ROWS, id -> moved(topics[id % 12], 0.2));
    table("l", k > 100 ? 640 : 4000, id -> moved(topics[id % 12], 0.2));
    String sql =
        "SELECT * FROM (SELECT l.id, r.id AS other%s FROM l JOIN r ON nearest_by(%s, %d, %s)) WHERE hash(id, other * 0) %% 20 = 0";
    Dataset<Row> join = spark.sql(sql.formatted(more, score, k, recall));
    assertThat(recall(pairs(join), pairs(spark.sql(sql.formatted(more, score, k, 1))), id -> true))
        .isGreaterThanOrEqualTo(recall - 0.02);
    assertThat(Plans.text(join)).contains("ran by cell");
  }

  @Test
  void eachPhaseNamesItselfAndTheCostIsPredicted() throws Exception {
    table("t", ROWS, texts::get);
    Set<String> descriptions = Collections.synchronizedSet(new HashSet<>());
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            descriptions.add(job.properties().getProperty("spark.job.description", ""));
          }
        };
    spark.sparkContext().addSparkListener(listener);
    JoinDistributionTest.assertPredicted(
        spark.sql(
            "SELECT a.id, b.id FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 10, 0.95)"),
        "by cell");
    spark.sparkContext().removeSparkListener(listener);
    assertThat(descriptions)
        .contains(
            "Arraylane join: training regions",
            "Arraylane join: sending rows to their regions",
            "Arraylane join: calibrating cells")
        .anyMatch(each -> each.matches("Arraylane join: searching, about [0-9,]+ pairs"));
    assertThat(spark.sparkContext().getLocalProperty("spark.job.description")).isNull();
  }

  @Test
  void regionsAreSplitAgainWhereOneTaskCannotTrainThemAll() {
    spark.conf().set(Settings.BATCH_BYTES, "200b");
    table("t", ROWS, texts::get);
    String sql =
        "SELECT a.id, b.id FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 2, %s) AND a.id <> b.id";
    Dataset<Row> join = spark.sql(sql.formatted(0.8));
    Set<Row> found = pairs(join);
    assertThat(Plans.metric(join, JOIN, "regions")).isGreaterThan(CellPlanner.maxRegions(512));
    spark.conf().unset(Settings.BATCH_BYTES);
    assertThat(recall(found, pairs(spark.sql(sql.formatted(1))), id -> true))
        .isGreaterThanOrEqualTo(0.8);
  }

  @Test
  void aJoinThatCannotBeApproximateSaysWhy() {
    table("t", 50, texts::get);
    assertThat(
            Plans.text(
                spark.sql(
                    "SELECT * FROM t a JOIN t b ON nearest_by(array_l1_distance(a.v, b.v), 1, 0.9)")))
        .contains(
            "exact because only a Euclidean distance, a cosine or an inner product can be approximate");
  }

  private float[] text() {
    return moved(topics[random.nextInt(topics.length)], 0.3);
  }

  private float[] moved(float[] from, double deviation) {
    float[] to = from.clone();
    for (int at = 0; at < SIZE; at++) {
      to[at] += (float) (deviation * random.nextGaussian());
    }
    return to;
  }

  private void table(String name, int rows, IntFunction<float[]> vector) {
    List<Row> all =
        IntStream.range(0, rows).mapToObj(id -> RowFactory.create(id, vector.apply(id))).toList();
    TestSpark.parquetCopy(
            spark
                .createDataFrame(all, StructType.fromDDL("id INT, v ARRAY<FLOAT>"))
                .selectExpr("*", "repeat(string(id), 40) AS text"))
        .createOrReplaceTempView(name);
  }

  private static Set<Row> pairs(Dataset<Row> join) {
    List<Row> rows = join.collectAsList();
    Set<Row> distinct = new HashSet<>(rows);
    assertThat(distinct.size()).as("no pair twice").isEqualTo(rows.size());
    return distinct;
  }

  private static double recall(Set<Row> found, Set<Row> truth, IntPredicate ofLeftRow) {
    return truth.stream()
        .filter(pair -> ofLeftRow.test(pair.getInt(0)))
        .mapToInt(pair -> found.contains(pair) ? 1 : 0)
        .average()
        .orElseThrow();
  }
}
