package io.arraylane.planning;

import static org.apache.spark.sql.functions.asc_nulls_first;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.row_number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.config.Settings;
import io.arraylane.functions;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which operator runs what, and what EXPLAIN says of the rest. */
public class PlanTest {
  private static final String PATH = TestSpark.newPath().toString();

  private static final String SPARKS_LAMBDA = "array_max(transform(v, x -> x * 2F))";

  private final SparkSession spark = TestSpark.newSession();

  @BeforeAll
  static void write() {
    TestSpark.newSession()
        .sql(
            "SELECT id, concat('n', id) AS name, named_struct('a', id, 'b', map(id, id)) AS s, transform(sequence(1, if(id = 700, 2, 20)), i -> float(sin(id * i))) AS v FROM range(0, 1000, 1, 1)")
        .write()
        .parquet(PATH);
  }

  @BeforeEach
  void read() {
    spark.read().parquet(PATH).createOrReplaceTempView("t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          ArraylaneProject # SELECT s, name, array_norm(v), array_normalize(v) FROM t
          ArraylaneProject # SELECT upper(name), concat(name, array_norm(v)) FROM t WHERE name LIKE '%7'
          ArraylaneProject # SELECT id % 3, max(array_norm(v)), max_by(name, array_norm(v)) FROM t GROUP BY 1 ORDER BY 1
          ArraylaneProject # SELECT g, last(name), max(array_norm(v) * w) FROM (SELECT * FROM (SELECT id % 3 AS g, -id AS w, name, v FROM t) SORT BY g, w) GROUP BY g ORDER BY g
          ArraylaneProject # SELECT name, last(string(id)), max(array_norm(v)) FROM (SELECT * FROM t SORT BY name, v) GROUP BY name ORDER BY name
          ArraylaneProject # SELECT array_norm(v) + cbrt(id), array_norm(v) > 3 AND name RLIKE '7' FROM t
          ArraylaneProject # SELECT w, max(array_norm(v)) FROM (SELECT double(id % 3) AS w, v FROM t) GROUP BY w ORDER BY w
          ArraylaneProject # SELECT name FROM t ORDER BY array_norm(v), id
          ArraylaneProject # SELECT array_max(list_transform(v, x -> x * id + length(name))) FROM t
          ArraylaneProject # SELECT transform(v, x -> x * 2F), zip_with(v, v, (x, y) -> x / y) FROM t WHERE id > 0
          ArraylaneProject # SELECT array_distance(v, (SELECT min(v) FROM t)) FROM t WHERE id < 9
          ArraylaneFilter # SELECT s, name FROM t WHERE array_norm(v) > 3.2 AND id % 2 = 0 AND name IS NOT NULL
          ArraylaneTopK # SELECT s, name FROM t ORDER BY array_norm(v) DESC LIMIT 5 OFFSET 2
          ArraylaneTopK # SELECT name, array_l1_distance(v, array_repeat(1F, 20)) AS d FROM t WHERE id <> 700 ORDER BY d LIMIT 5
          ArraylaneTopK # SELECT name, round(array_norm(v)) AS n FROM t ORDER BY n, id DESC LIMIT 9
          """)
  void batchesGiveTheBitsThatRowsGive(String operator, String sql) {
    spark.conf().set(Settings.COLUMNAR, false);
    Dataset<Row> byRow = spark.sql(sql);
    List<String> expected = TestSpark.lines(byRow);
    assertThat(Plans.names(byRow)).noneMatch(name -> name.startsWith("Arraylane"));
    spark.conf().set(Settings.COLUMNAR, true);
    for (boolean adaptive : new boolean[] {true, false}) {
      spark.conf().set("spark.sql.adaptive.enabled", adaptive);
      spark.conf().set(Settings.BATCH_BYTES, adaptive ? "256k" : "3k");
      spark.conf().set(Settings.PARQUET, adaptive);
      Dataset<Row> byBatch = spark.sql(sql);
      assertThat(Plans.text(byBatch)).as("before it runs").contains(operator);
      assertThat(TestSpark.lines(byBatch)).isNotEmpty().isEqualTo(expected);
      assertThat(Plans.metric(byBatch, operator, "numOutputRows")).isPositive();
      assertThat(Plans.text(byBatch)).doesNotContain("by row");
      assertThat(byBatch.queryExecution().executedPlan().toJSON()).startsWith("[{");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          by row: Exchange gives rows, not batches # SELECT array_norm(v) + n FROM (SELECT /*+ REPARTITION(2) */ v, id AS n FROM t)
          by row: reverse is not vectorised # SELECT array_norm(reverse(v)) FROM t
          by row: it is not deterministic # SELECT array_norm(array(rand())) FROM t
          by row: Spark evaluates the lambda, as the type array<string> is not vectorised # SELECT list_transform(v, x -> name || x) FROM t
          by row: Spark evaluates the lambda, as CBRT is not vectorised # SELECT list_transform(v, x -> cbrt(x)) FROM t
          vectorized(array_max(list_transform( # SELECT array_max(list_transform(a.v, x -> x * b.id)) FROM t a JOIN t b USING (name)
          vectorized(transform( # SELECT transform(a.v, x -> x * b.id) FROM t a JOIN t b USING (name)
          """)
  void explainSaysWhatRunsByRow(String expected, String sql) {
    spark.conf().set("spark.sql.codegen.fallback", false);
    assertThat(spark.sql("EXPLAIN " + sql).first().getString(0)).contains(expected);
    assertThat(spark.sql(sql).collectAsList()).hasSize(1000);
  }

  @Test
  void topKCopiesOnlyCandidates() {
    Dataset<Row> best = spark.sql("SELECT id FROM t ORDER BY array_norm(v) LIMIT 3");
    assertThat(TestSpark.lines(best)).startsWith("0");
    assertThat(Plans.metric(best, "ArraylaneProject", "numOutputRows")).isEqualTo(1000);
    assertThat(Plans.metric(best, "ArraylaneTopK", "numOutputRows")).isBetween(3L, 60L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT array_distance(v, %s) FROM t",
        "SELECT id FROM t WHERE array_distance(v, %s) > 0"
      })
  void aLimitHidesALaterError(String pattern) {
    String sql = pattern.formatted("array_repeat(2F, 20)");
    assertThat(spark.sql(sql + " LIMIT 700").collectAsList()).hasSize(700);
    assertThatThrownBy(() -> spark.sql(sql + " LIMIT 701").collectAsList())
        .hasMessageContaining("array_distance: sizes differ (left is 2, right is 20)");
  }

  @Test
  void aProjectionKeepsItsPartitioning() {
    spark.table("t").write().bucketBy(2, "id").sortBy("id").saveAsTable("bucketed");
    try {
      Dataset<Row> grouped =
          spark.sql(
              "SELECT k, max(n), min(n) FROM (SELECT id AS k, array_norm(v) AS n FROM bucketed) GROUP BY k");
      assertThat(grouped.collectAsList()).hasSize(1000);
      assertThat(Plans.names(grouped)).contains("ArraylaneProject").doesNotContain("Exchange");
      assertThat(Plans.metric(grouped, "Scan", "arraylaneRows")).isEqualTo(1000);
    } finally {
      spark.sql("DROP TABLE bucketed");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM t a JOIN t b ON nearest_by(array_norm(a.v) + 1, 1)",
        "SELECT count(*) FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 1) OR a.id = 1"
      })
  void aMisplacedNearestByIsRefused(String sql) {
    assertThatThrownBy(() -> spark.sql(sql).collect())
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("nearest_by");
  }

  @ParameterizedTest
  @ValueSource(strings = {SPARKS_LAMBDA, "array_max(transform(v, x -> x + array_norm(v)))"})
  void aComputedKeyKeepsItsPartitioning(String key) {
    Dataset<Row> keys =
        spark.table("t").where("id < 20").repartition(4, expr(key)).select(expr(key).as("k"));
    for (boolean adaptive : new boolean[] {true, false}) {
      spark.conf().set("spark.sql.adaptive.enabled", adaptive);
      assertThat(keys.union(keys).groupBy("k").count().collectAsList())
          .containsExactlyInAnyOrderElementsOf(
              keys.groupBy("k").agg(expr("2 * count(*)")).collectAsList());
    }
  }

  @Test
  void aUnionOfBucketedTablesKeepsItsPartitioning() {
    for (String table : List.of("b1", "b2")) {
      spark
          .sql("SELECT id, v FROM t WHERE id BETWEEN 1 AND 20")
          .write()
          .bucketBy(4, "id")
          .saveAsTable(table);
    }
    try {
      for (boolean adaptive : new boolean[] {true, false}) {
        spark.conf().set("spark.sql.adaptive.enabled", adaptive);
        for (String query :
            List.of(
                "SELECT * FROM b1 WHERE %1$s > 0 UNION SELECT * FROM b2 WHERE %1$s > 0",
                "SELECT id, %1$s FROM b1 UNION SELECT id, %1$s FROM b2",
                "SELECT id, max(array_norm(v)) FROM (FROM b1 UNION ALL FROM b2) GROUP BY id")) {
          assertThat(spark.sql(query.formatted(SPARKS_LAMBDA)).collectAsList())
              .as(query)
              .hasSize(20);
        }
      }
    } finally {
      spark.sql("DROP TABLE b1");
      spark.sql("DROP TABLE b2");
    }
  }

  @Test
  void aDataFramePutsNullDistancesLastUnlessAsked() {
    Column distance = functions.array_distance(expr("if(id = 2, NULL, v)"), col("v"));
    Dataset<Row> rows = spark.table("t").where("id BETWEEN 1 AND 2");
    Dataset<Row> named = rows.select(col("id"), distance.as("d")).toDF("id", "e");
    Column place = row_number().over(Window.partitionBy(expr("id > 0")).orderBy(distance));
    assertThat(
            List.of(
                rows.orderBy(distance),
                rows.orderBy(distance.asc()),
                rows.withColumn("n", place).where("n = 1"),
                named.sort("e"),
                named.sort(named.col("e")),
                named.repartitionByRange(2, col("e")).sortWithinPartitions("e")))
        .allMatch(sorted -> sorted.collectAsList().get(0).getLong(0) == 1);
    WindowSpec byStatedOrder =
        Window.partitionBy(expr("id > 0")).orderBy(distance.asc_nulls_first());
    String stated =
        "SELECT id, %s FROM t ORDER BY array_distance(if(id = 2, NULL, v), %s) NULLS FIRST, id <> 2";
    Dataset<Row> nullFirst = named.sort(named.col("e").asc_nulls_first()).limit(1);
    assertThat(
            List.of(
                nullFirst,
                nullFirst.as("a").crossJoin(nullFirst.as("b")).select("b.id"),
                named.sort(asc_nulls_first("e")),
                rows.withColumn("n", row_number().over(byStatedOrder)).where("n = 1"),
                spark.sql(stated.formatted(":a_long_name", "v"), Map.of("a_long_name", 1)),
                spark.sql(
                    stated.formatted("?", "v[0]::FLOAT * v::FLOAT[]"),
                    new Object[] {"a long value"}),
                rows.orderBy(distance.asc_nulls_first())))
        .allMatch(sorted -> sorted.collectAsList().get(0).getLong(0) == 2);
  }

  @Test
  void aBadSettingIsNamed() {
    spark.conf().set(Settings.BATCH_BYTES, "lots");
    assertThatThrownBy(() -> spark.sql("SELECT array_norm(v) FROM t").collect())
        .hasMessageContaining("spark.arraylane.batchBytes is 'lots'");
  }
}
