package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.config.Settings;
import io.arraylane.testing.Plans;
import io.arraylane.testing.ShuffleCounter;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a join is cut into tasks, against the plain query, and what it costs. */
public class JoinDistributionTest {
  private static final String PATH = TestSpark.newPath().toString();
  private static final String JOIN = "ArraylaneNearestJoin";
  private static final int ROWS = 600;

  private final SparkSession spark = TestSpark.newSession();

  @BeforeAll
  static void write() {
    TestSpark.newSession()
        .sql(
            "SELECT id, repeat(md5(string(id)), 8) AS text, if(id % 50 = 7, NULL, transform(sequence(1, 32), i -> float(sin(hash(id, i))))) AS v FROM range(0, 600, 1, 8)")
        .write()
        .parquet(PATH);
  }

  @BeforeEach
  void read() {
    spark.conf().set("spark.sql.files.minPartitionNum", 8);
    spark.read().parquet(PATH).createOrReplaceTempView("t");
  }

  /** A block is 512 batches. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          id < 40      # true         # 256k # broadcast left  # 2
          true         # id < 40      # 256k # broadcast right # 8
          id < 500     # id > 100     # 64b  # blocked         # 16
          id < 500     # id > 100     # 600b # blocked         # 2
          true         # true         # 256k # self            # 1
          true         # true         # 400b # self            # 2
          true         # true         # 100b # self            # 2
          """)
  void everyLayoutGivesThePlainAnswer(
      String left, String right, String batch, String plan, long leastTasks) {
    spark.sql("CREATE TEMP VIEW l AS SELECT * FROM t WHERE " + left);
    spark.sql("CREATE TEMP VIEW r AS SELECT * FROM t WHERE " + right);
    String score = "array_distance(l.v, r.v)";
    String columns = "l.id, l.text, r.id AS other, r.text AS wide, " + score + " AS d";
    spark.conf().set(Settings.COLUMNAR, false);
    List<String> nearest =
        sorted(
            spark.sql(
                "SELECT l.id, l.text, other, wide, d FROM l LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY id ORDER BY d) AS n FROM (SELECT %s FROM l, r WHERE l.id <> r.id) WHERE d < 4.3) p ON l.id = p.id AND n <= 3"
                    .formatted(columns)));
    String threshold =
        "SELECT %s FROM l JOIN r ON %s < 4.1 AND l.id < r.id".formatted(columns, score);
    List<String> within = sorted(spark.sql(threshold));
    spark.conf().set(Settings.COLUMNAR, true);
    spark.conf().set(Settings.BATCH_BYTES, batch);

    Dataset<Row> join =
        spark.sql(
            "SELECT %s FROM l LEFT JOIN r ON nearest_by(%s, 3) AND l.id <> r.id AND %2$s < 4.3"
                .formatted(columns, score));
    assertThat(sorted(join)).isEqualTo(nearest).anyMatch(row -> row.endsWith("NULL"));
    assertThat(Plans.text(join)).contains("ran " + plan);
    assertThat(Plans.metric(join, JOIN, "tasks")).isBetween(leastTasks, 2 * leastTasks);
    assertThat(Plans.metric(join, JOIN, "broadcastBytes") > 0)
        .isEqualTo(plan.startsWith("broadcast"));
    assertThat(Plans.names(join)).doesNotContain("ColumnarToRow");
    if (left.equals(right)) {
      long scored = ROWS - ROWS / 50;
      assertThat(Plans.metric(join, JOIN, "pairs"))
          .as("each pair once")
          .isEqualTo(scored * (scored + 1) / 2);
    }
    assertThat(sorted(spark.sql(threshold))).isNotEmpty().isEqualTo(within);
  }

  @ParameterizedTest
  @CsvSource({"true, 256k", "true, 200b", "id < 100, 256k", "id < 500, 200b"})
  void theShuffleStaysUnderFiveTimesInputPlusOutput(String left, String batch) throws Exception {
    spark.conf().set("spark.sql.shuffle.partitions", 200);
    spark.conf().set(Settings.BATCH_BYTES, batch);
    ShuffleCounter shuffle = new ShuffleCounter(spark.sparkContext());
    int pairs =
        spark
            .sql(
                "SELECT l.id, r.id, array_distance(l.v, r.v) FROM (SELECT * FROM t WHERE %s) l JOIN t r ON nearest_by(array_distance(l.v, r.v), 10)"
                    .formatted(left))
            .collectAsList()
            .size();
    long written = shuffle.take();
    shuffle.close();
    long input = ROWS * (Long.BYTES + 32L * Float.BYTES);
    long output = pairs * (2L * Long.BYTES + Float.BYTES);
    assertThat(written).isPositive().isLessThan(5 * (input + output));
  }

  @ParameterizedTest
  @CsvSource({"40, 600, 256k", "600, 40, 256k", "600, 500, 64b"})
  void eachSideIsComputedOnce(int lefts, int rights, String batch) {
    spark.conf().set(Settings.BATCH_BYTES, batch);
    LongAccumulator calls = spark.sparkContext().longAccumulator();
    spark
        .udf()
        .register(
            "counted",
            (UDF1<Long, Long>)
                id -> {
                  calls.add(1);
                  return id;
                },
            DataTypes.LongType);
    Dataset<Row> join =
        spark.sql(
            """
                SELECT a, b, tag
                FROM (SELECT counted(id) AS a, v FROM t WHERE id < %d) l
                JOIN (SELECT counted(id) AS b, v, java_method('java.util.UUID', 'randomUUID') AS tag FROM t WHERE id < %d) r
                ON nearest_by(array_distance(l.v, r.v), 2)
                """
                .formatted(lefts, rights));
    List<Row> pairs = join.collectAsList();
    assertThat(calls.value()).isEqualTo(lefts + rights);
    assertThat(pairs.stream().map(row -> row.getString(2)).distinct())
        .isNotEmpty()
        .hasSameSizeAs(pairs.stream().map(row -> row.get(1)).distinct().toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.id, r.text FROM t l JOIN t r ON nearest_by(array_distance(l.v::FLOAT[32], r.v::FLOAT[32]), 2)",
        "SELECT a, d FROM (SELECT id AS a, text AS d, v AS u FROM t) JOIN t ON array_distance(u, v) < 4 AND a < id",
        "SELECT text FROM t l WHERE NOT EXISTS (SELECT 1 FROM t r WHERE r.id < l.id AND array_distance(l.v, r.v) < 3.8)"
      })
  void aSelfJoinScoresEachPairOnceWhateverItsSidesSelect(String sql) {
    Dataset<Row> join = spark.sql(sql);
    List<String> found = sorted(join);
    assertThat(Plans.metric(join, JOIN, "pairs")).isBetween(1L, ROWS * ROWS / 2L);
    assertThat(found)
        .isNotEmpty()
        .isEqualTo(
            sorted(spark.sql(sql.replaceFirst("FROM t", "FROM (SELECT * FROM t WHERE id >= 0)"))));
  }

  @ParameterizedTest
  @CsvSource({"id, 588", "'if(id < 500, 0, id)', 240198"})
  void keysLimitThePairsWhetherTinyOrHuge(String key, long pairs) {
    spark.conf().set(Settings.BATCH_BYTES, "400b");
    spark.sql("CREATE TEMP VIEW k AS SELECT %s AS key, * FROM t".formatted(key));
    Dataset<Row> join =
        spark.sql(
            "SELECT count(*), sum(int(l.id = r.id)) FROM k l JOIN (SELECT * FROM k WHERE id >= 0) r ON l.key = r.key AND nearest_by(array_distance(l.v, r.v), 1)");
    assertThat(TestSpark.lines(join)).containsExactly("588 | 588");
    assertThat(Plans.metric(join, JOIN, "pairs")).isEqualTo(pairs);
    assertThat(Plans.metric(join, JOIN, "tasks")).isGreaterThan(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          id < 100 # true                    # 1    # 256k # broadcast left
          id < 500 # true                    # 1    # 100b # blocked
          true     # true                    # 1    # 100b # self
          true     # l.id % 7 = r.id % 7     # 1    # 100b # by key
          id > 0   # least(l.id, 9) = least(r.id, 9) # 1 # 100b # by key
          """)
  void thePlannerPredictsPairsAndShuffleWithinAFactorOfTwo(
      String left, String condition, double recall, String batch, String plan) throws Exception {
    spark.conf().set(Settings.BATCH_BYTES, batch);
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    Dataset<Row> join =
        spark.sql(
            "SELECT l.id, r.id FROM (SELECT * FROM t WHERE %s) l JOIN t r ON nearest_by(array_distance(l.v, r.v), 5, %s) AND %s"
                .formatted(left, recall, condition));
    assertPredicted(join, plan);
  }

  /** Runs the join. */
  static void assertPredicted(Dataset<Row> join, String plan) throws Exception {
    try (ShuffleCounter shuffle = new ShuffleCounter(join.sparkSession().sparkContext())) {
      join.collect();
      assertThat(Plans.text(join)).contains("ran " + plan);
      assertThat(
              (double) Plans.metric(join, JOIN, "predictedPairs")
                  / (double) Plans.metric(join, JOIN, "pairs"))
          .as("pairs")
          .isBetween(0.5, 2.0);
      assertThat(
              (double) Plans.metric(join, JOIN, "predictedShuffle") / (double) shuffle.takeRead())
          .as("shuffle")
          .isBetween(0.5, 2.0);
    }
  }

  /**
   * In Spark's canonical form, the first column that a node makes has the id of its first input.
   */
  @Test
  void twoJoinsThatDifferOnlyInTheScoreAreNotTakenForOne() {
    String path = TestSpark.newPath().toString();
    spark
        .sql("SELECT float(id + 100) AS w, array(float(id)) AS v FROM range(3)")
        .write()
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("p");
    String join =
        "(SELECT /*+ REPARTITION(2) */ %s AS x FROM p l JOIN p r ON nearest_by(array_distance(l.v, r.v), 1) AND l.w <> r.w)";
    assertThat(
            sorted(
                spark.sql(
                    join.formatted("l.w")
                        + " UNION ALL "
                        + join.formatted("array_distance(l.v, r.v)"))))
        .containsExactly("1.0", "1.0", "1.0", "100.0", "101.0", "102.0");
  }

  @Test
  void anOuterJoinKeepsItsRowsWhereTheRightSideHasNoPartition() {
    JavaRDD<Row> nothing = new JavaSparkContext(spark.sparkContext()).emptyRDD();
    spark
        .createDataFrame(nothing, StructType.fromDDL("other INT, u ARRAY<FLOAT>"))
        .createOrReplaceTempView("r");
    assertThat(
            sorted(
                spark.sql(
                    "SELECT id, other FROM (SELECT * FROM t WHERE id < 2) LEFT JOIN r ON nearest_by(array_distance(v, u), 1)")))
        .containsExactly("0 | NULL", "1 | NULL");
  }

  @Test
  void anEmbeddingFailsOnlyWhereItIsScored() {
    String sql =
        "SELECT count(*) FROM t l JOIN t r ON %s AND nearest_by(array_distance(slice(l.v, 1, if(l.id = 3, 1, 32))::FLOAT[32], r.v), 1)";
    assertThat(TestSpark.lines(spark.sql(sql.formatted("l.id > r.id + 5")))).containsExactly("582");
    assertThatThrownBy(() -> spark.sql(sql.formatted("l.id > r.id")).collect())
        .hasMessageContaining("expected size 32, but found size 1");
  }

  private static List<String> sorted(Dataset<Row> rows) {
    return TestSpark.lines(rows).stream().sorted().toList();
  }
}
