package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Generated joins, against the plain query with our join turned off. */
public class NearestJoinTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 20);
  private static final List<String> FUNCTIONS =
      List.of(
          "array_distance",
          "array_inner_product",
          "array_cosine_similarity",
          "array_cosine_distance",
          "array_negative_inner_product",
          "array_l1_distance",
          "vector_l2_distance",
          "vector_inner_product",
          "vector_cosine_similarity");
  private static final String BROADCAST_LIMIT = "spark.sql.autoBroadcastJoinThreshold";

  private final SparkSession spark = TestSpark.newSession();
  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void matchesThePlainQuery() {
    spark.conf().set("spark.sql.shuffle.partitions", 3);
    for (int round = 0; round < ROUNDS; round++) {
      String function = FUNCTIONS.get(round % (TestSpark.isAtLeast("4.2") ? 9 : 6));
      boolean wide = function.startsWith("array") && random.nextBoolean();
      int size = pick(1, 3, 40);
      double scale = pick(1.0, 1.0, 1e-25, wide ? 1e200 : 1e19);
      double origin = pick(0.0, 1e4);
      table("l", round == 1 ? 0 : pick(1, 20, 45), size, wide, scale, origin);
      table("r", round == 2 ? 0 : pick(4, 30, 70), size, wide, scale, origin);
      String score = function + pick("(l.v, r.v)", "(r.v, l.v)");
      int k = pick(1, 3, 100);
      String order =
          function.endsWith("similarity") || function.matches("[a-z]+_inner_product")
              ? " DESC"
              : "";
      String ranked =
          "SELECT * FROM (SELECT l.id, r.id AS rid, l.key, %s AS s, %%s OVER (PARTITION BY %%s ORDER BY %1$s%%s) AS n FROM l, r WHERE %%s) WHERE n <= %d"
              .formatted(score, k);

      // Ties may fall either way, so only the scores are compared. All but NULL and NaN rank.
      String best =
          "SELECT id, s FROM (%s)"
              .formatted(
                  ranked.formatted(
                      "row_number()", "l.id", order, score + " < double('NaN') AND l.id <> r.id"));
      String outer = "SELECT l.id, s FROM l LEFT JOIN (%s) best USING (id)".formatted(best);
      boolean left = random.nextBoolean();
      check(
          "SELECT l.id, %s FROM l %s JOIN r ON nearest_by(%1$s, %d) AND l.id <> r.id"
              .formatted(score, left ? "LEFT" : "", k),
          left ? outer : best);
      String window = pick("rank()", "row_number()");
      String anyOrder =
          pick("", " DESC")
              + pick("", " NULLS FIRST", " NULLS LAST")
              + (window.equals("rank()") ? "" : ", l.id, r.id");
      check(
          ranked.formatted(window, pick("l.id", "l.key"), anyOrder, pick("true", "l.id < r.id")),
          null);
      Object threshold =
          spark
              .sql(
                  "SELECT coalesce(percentile_approx(%s, 0.5), 0) FROM l, r WHERE abs(%1$s) < double('inf')"
                      .formatted(score))
              .first()
              .get(0);
      check(
          "SELECT l.id, r.v, %s FROM l JOIN r ON %1$s %s double('%s') AND l.id < r.id"
              .formatted(score, pick("<", "<=", ">", ">="), ((Number) threshold).doubleValue()),
          null);
    }
  }

  @Test
  void aResultCanBeCachedAndJoinedAgain() {
    Dataset<Row> pairs =
        spark.sql(
            "SELECT a.id AS a, b.id AS b FROM range(9) a JOIN range(9) b ON nearest_by(array_distance(array(a.id * a.id), array(b.id * b.id)), 1)");
    assertThat(pairs.join(pairs, "a").count()).isEqualTo(9);
    Dataset<Row> again = pairs.cache().where("a = b");
    assertThat(again.collectAsList()).hasSize(9);
    assertThat(Plans.text(again)).contains("InMemoryTableScan");
    pairs.unpersist();
  }

  private void check(String sql, String plain) {
    spark.conf().set(Settings.COLUMNAR, false);
    Dataset<Row> oracle = spark.sql(plain == null ? sql : plain);
    List<String> expected = TestSpark.lines(oracle);
    assertThat(Plans.names(oracle)).doesNotContain("ArraylaneNearestJoin");
    spark.conf().set(Settings.COLUMNAR, true);
    // A block is 512 batches, so these hold a whole side, some rows, or only a few.
    for (String limit : List.of("256k", pick("4b", "16b", "64b"))) {
      spark.conf().set(Settings.BATCH_BYTES, limit);
      spark.conf().set(BROADCAST_LIMIT, pick("10m", "-1"));
      Dataset<Row> ours = spark.sql(sql);
      assertThat(ours.queryExecution().sparkPlan().toString())
          .as(sql)
          .contains("ArraylaneNearestJoin");
      assertThat(TestSpark.lines(ours).stream().sorted().toList())
          .as("%s, in batches of %s", sql, limit)
          .isEqualTo(expected.stream().sorted().toList());
    }
    spark.conf().unset(BROADCAST_LIMIT);
    spark.conf().unset(Settings.BATCH_BYTES);
  }

  private void table(String name, int count, int size, boolean wide, double scale, double origin) {
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      Random same = new Random(7919L * random.nextInt(40));
      Double[] vector =
          same.doubles(size, -1, 1).mapToObj(x -> (origin + x) * scale).toArray(Double[]::new);
      switch (random.nextInt(20)) {
        case 0 -> vector = null;
        case 1 -> vector[0] = null;
        case 2 -> vector[0] = Double.NaN;
        case 3 -> Arrays.fill(vector, 0.0);
        default -> {}
      }
      rows.add(RowFactory.create(id, id % 7, vector));
    }
    spark
        .createDataFrame(
            new JavaSparkContext(spark.sparkContext()).parallelize(rows, pick(1, 3)),
            StructType.fromDDL("id INT, key INT, v ARRAY<DOUBLE>"))
        .selectExpr("id", "key", wide ? "v" : "CAST(v AS ARRAY<FLOAT>)")
        .createOrReplaceTempView(name);
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
