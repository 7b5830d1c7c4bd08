package io.arraylane.vectorindex;

import static io.arraylane.vectorindex.IndexedFolder.metric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms of a search, on one table with an index for each metric. */
class IndexSearchTest {
  private static final int ROWS = 8000;
  private static final String DISTANCE = "array_distance(q.v, t.v)";
  private static final String NEAREST = "nearest_by(%s, 5, 0.95)".formatted(DISTANCE);
  private static IndexedFolder table;

  @BeforeAll
  static void index() {
    table = new IndexedFolder(TestSpark.newSession(), ROWS);
    table.append(
        "SELECT id, v::ARRAY<FLOAT> FROM VALUES (-1L, NULL), (-2L, array_repeat(0F, 12)), (-3L, array_repeat(float('NaN'), 12)), (-4L, array_repeat(NULL, 12)) t(id, v)");
    for (String metric : List.of("cosine", "l2", "inner_product")) {
      Arraylane.createIndex(table.spark, table.name, metric, "v", metric);
    }
  }

  @BeforeEach
  void activate() {
    SparkSession.setActiveSession(table.spark);
  }

  @ParameterizedTest
  @ValueSource(strings = {"array_cosine_similarity", "array_distance", "array_inner_product"})
  void aBatchScoresFewCodesAndFetchesFewRows(String function) {
    Dataset<Row> query =
        table.compare(
            "SELECT q.id, t.id, %s(q.v, t.v) FROM q JOIN t ON nearest_by(%1$s(q.v, t.v), 5, 0.95)"
                .formatted(function));
    assertThat(metric(query, "numOutputRows")).isEqualTo(1000);
    assertThat(metric(query, "codesScored")).isBetween(1000L, 200L * ROWS / 5);
    assertThat(metric(query, "candidates")).isBetween(1000L, 4000L);
    assertThat(metric(query, "cellsRead")).isPositive();
    assertThat(metric(query, "indexBytesRead")).isPositive();
    assertThat(metric(query, "filesSearchedDirectly")).isZero();
  }

  @Test
  void theCallsReachIt() {
    Dataset<Row> all = table.spark.table("t");
    float[] query =
        table
            .spark
            .table("q")
            .selectExpr("v")
            .as(table.spark.implicits().newFloatArrayEncoder())
            .head();
    Dataset<Row> nearest = Arraylane.search(all, "v", query, 3, "cosine", 0.95);
    assertThat(TestSpark.lines(nearest))
        .isEqualTo(TestSpark.lines(Arraylane.search(all, "v", query, 3)));
    assertThat(metric(nearest, "candidates")).isBetween(3L, 20L);
    assertThat(Plans.names(nearest)).noneMatch(name -> name.contains("Exchange"));
    Dataset<Row> none =
        table.spark.sql(
            "SELECT count(*) FROM (SELECT * FROM q WHERE id * id < 0 LIMIT 1) q JOIN t ON "
                + NEAREST);
    assertThat(TestSpark.lines(none)).containsExactly("0");

    Dataset<Row> ranked =
        table.compare(
            "SELECT id, id_right, rank, score FROM nearest_join(TABLE(q), TABLE(t), 3, 'l2', vector => 'v', rank => 'rank', score => 'score', recall => 0.95)");
    assertThat(metric(ranked, "numOutputRows")).isEqualTo(600);

    Dataset<Row> fresh =
        table.spark.sql(
            "SELECT id FROM deduplicate(TABLE(SELECT * FROM q UNION ALL SELECT id, v FROM t WHERE id BETWEEN 100 AND 120), 'v', distance => 0.01, order_by => 'id', against => TABLE(t), recall => 0.95)");
    assertThat(fresh.collectAsList()).hasSize(200);
    assertThat(Plans.names(fresh)).as(Plans.text(fresh)).contains(IndexedFolder.OPERATOR);

    Arraylane.refreshIndex(table.spark, table.name, "l2");
    assertThat(TestSpark.lines(Arraylane.indexes(table.spark, table.name).drop("bytes")))
        .hasSize(3)
        .allMatch(row -> row.matches("(\\w+) \\| v \\| \\1 \\| \\d \\| 0"));
  }

  @Test
  void aThresholdFindsItsPairs() {
    String within = "approx_within(%s, 1.6, 0.95)".formatted(DISTANCE);
    Dataset<Row> pairs = table.compare("SELECT q.id, t.id FROM q JOIN t ON " + within);
    assertThat(metric(pairs, "leftRowsSearchedDirectly")).isZero();
    table.compare("SELECT q.id FROM q LEFT SEMI JOIN t ON " + within);
    table.compare(
        "SELECT q.id, t.id FROM q JOIN t ON approx_within(array_inner_product(q.v, t.v), 7, 0.95)");
  }

  @Test
  void anOuterJoinKeepsTheRowsThatHaveNoScore() {
    Dataset<Row> query =
        table.compare(
            "SELECT q.id, t.id, t.v FROM (SELECT id, CASE id WHEN 0 THEN NULL WHEN 1 THEN array_repeat(float('NaN'), 12) ELSE v END AS v FROM q) q LEFT JOIN t ON "
                + NEAREST);
    assertThat(TestSpark.lines(query))
        .hasSize(2 + 198 * 5)
        .contains("0 | NULL | NULL", "1 | NULL | NULL");
  }

  @Test
  void aRowWhoseConditionPassesFewIsSearchedDirectly() {
    Dataset<Row> query =
        table.compare(
            "SELECT q.id, t.id FROM q JOIN t ON %s AND t.id %% (CASE q.id WHEN 0 THEN 1500 ELSE 3 END) = 0"
                .formatted(NEAREST));
    assertThat(metric(query, "numOutputRows")).isEqualTo(1000);
    assertThat(metric(query, "leftRowsSearchedDirectly")).isEqualTo(1);
  }

  @Test
  void manyQueriesUnderASelectiveFilterScoreOnlyTheAllowedRows() {
    Dataset<Row> query =
        table.compare(
            "SELECT q.id, t.id FROM (SELECT * FROM t WHERE id BETWEEN 100 AND 399) q JOIN (SELECT * FROM t WHERE id % 14 = 0) t ON nearest_by(array_distance(q.v, t.v), 20, 0.95)");
    assertThat(metric(query, "codesScored")).isZero();
  }

  @Test
  void queriesFromAnotherDataSetGetTheRecall() {
    table.compare(
        "SELECT q.id, t.id FROM (SELECT id, transform(v, (x, i) -> float(hash(id, i, 7) / 1E9)) AS v FROM q) q JOIN t ON "
            + NEAREST);
  }

  @Test
  void aStreamIsJoinedThroughTheIndex() throws Exception {
    String source = TestSpark.newPath().toString();
    table.spark.table("q").write().parquet(source);
    table
        .spark
        .readStream()
        .schema("id BIGINT, v ARRAY<FLOAT>")
        .parquet(source)
        .createOrReplaceTempView("s");
    StreamingQuery stream =
        table
            .spark
            .sql("SELECT q.id, t.id AS match FROM s q JOIN t ON " + NEAREST)
            .writeStream()
            .format("memory")
            .queryName("matched")
            .trigger(Trigger.AvailableNow())
            .start();
    stream.awaitTermination();
    assertThat(table.run("SELECT count(*) FROM matched")).containsExactly("1000");
    assertThat(((StreamingQueryWrapper) stream).explainInternal(false))
        .contains(IndexedFolder.OPERATOR);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "t ON nearest_by(array_distance(q.v, t.v), 5); the search is exact",
        "t ON nearest_by(array_distance(q.v, t.v), 5) AND q.id = t.id; the join has keys",
        "t ON nearest_by(array_distance(q.v, t.v), 5, 0.9) AND q.id = t.id; the join has keys",
        "t ON nearest_by(array_distance(q.v, t.v), 999, 0.9); more than 256 matches",
        "t ON nearest_by(array_distance(q.v, reverse(t.v)), 5, 0.9); the right vector is computed",
        "t ON nearest_by(array_l1_distance(q.v, t.v), 5, 0.9); its metric is cosine",
        "(SELECT * FROM t LIMIT 9) t ON nearest_by(array_distance(q.v, t.v), 5, 0.9); is not just the table"
      })
  void explainSaysWhyItIsNotUsed(String join, String reason) {
    assertThat(table.run("EXPLAIN SELECT * FROM q JOIN " + join).get(0))
        .contains("ArraylaneIndexNotUsed", reason)
        .doesNotContain(IndexedFolder.OPERATOR);
  }

  @Test
  void aQueryOfAnotherSizeFailsAsWithoutTheIndex() {
    assertThatThrownBy(
            () ->
                table.run(
                    "SELECT t.id FROM (SELECT slice(v, 1, 3) AS v FROM q) q JOIN t ON " + NEAREST))
        .hasStackTraceContaining("array_distance")
        .hasStackTraceContaining("12");
  }

  @Test
  void otherReadersPassItBy() throws Exception {
    assertThat(table.files(""))
        .allMatch(file -> file.getFileName().toString().matches("_.*(?<!\\.parquet)"));
    assertThat(TestSpark.newStockSession().read().parquet(table.path + "/*").count())
        .isEqualTo(ROWS + 4);
  }
}
