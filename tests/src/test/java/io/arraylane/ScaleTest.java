package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Large inputs in small heaps. */
@Tag("matrix")
class ScaleTest {
  private static final String SCALED = "transform(v, x -> x * %dD + 1)";
  // This many lists of a million doubles do not fit in a gigabyte.
  private static final int TOO_MANY = 140;

  private static SqlWorker spark;

  private static SqlWorker start(String heap) {
    return new SqlWorker(
        Jvm.sameSpark()
            .withExtension()
            .compilingOnlyKernelsFully()
            .with("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError", "-Dspark.sql.shuffle.partitions=8"),
        "spark");
  }

  @BeforeAll
  static void startWorker() {
    spark = start("1g");
    spark.run(
        "CREATE TABLE many USING parquet AS SELECT id, array_repeat(float(id), 768) AS v FROM range(0, 400, 1, 1)");
    spark.run(
        "CREATE TABLE one USING parquet AS SELECT id, array_repeat(2F, 1024) AS u, array_repeat(float(id + 2), 1000000) AS v,"
            + " array_repeat(double(id), 1000000) AS w FROM range(0, 1, 1, 1)");
  }

  @AfterAll
  static void stopWorker() throws IOException {
    spark.close();
  }

  @Test
  void wideVectorsAndNestedLambdasFitInOneGigabyte() {
    spark.run(
        "CREATE TABLE t USING parquet AS SELECT id, array_repeat(float(id), 1536)::FLOAT[1536] AS v FROM range(0, 4096, 1, 1)");
    for (String reader : List.of("false", "true")) {
      spark.run("SET spark.arraylane.parquet.enabled = " + reader);
      String nested =
          "SELECT max(size(list_transform(v, x -> list_transform(v, y -> x * y)))), max(array_max(list_transform(v, x -> array_min(list_transform(v, y -> x + y))))) FROM t";
      assertThat(spark.run("EXPLAIN " + nested).rows().get(0))
          .contains("ArraylaneProject")
          .doesNotContain("by row");
      assertThat(spark.run(nested + (reader.equals("true") ? " WHERE id % 64 = 63" : "")).rows())
          .containsExactly("1536 | 8190.0");
    }

    spark.run("CREATE TABLE wide (id INT, v FLOAT[100000]) USING parquet");
    spark.run("INSERT INTO wide SELECT id, array_repeat(float(id), 100000) FROM range(1, 301)");
    String calls =
        "array_inner_product(v, v), array_negative_inner_product(v, v), array_distance(v, array_repeat(0F, 100000)) > 0, array_cosine_similarity(v, v), array_cosine_distance(v, v),"
            + " round(array_norm(array_normalize(v)), 4), array_length(to_fixed_array(v, 100000, 'double')), list_extract(list_transform(v, (x, i) -> i), -1), size(string(v)::FLOAT[100000])";
    assertThat(
            spark.run("SELECT %s FROM wide ORDER BY array_norm(v) LIMIT 1".formatted(calls)).rows())
        .containsExactly("100000.0 | -100000.0 | true | 1.0 | 0.0 | 1.0 | 100000 | 99999 | 100000");
    assertThat(spark.run("SELECT avg(v)[99999], sum(v)[0] FROM wide").rows())
        .containsExactly("150.5 | 45150.0");
    assertThat(
            spark
                .run(
                    "SELECT count(*), max(abs(a.id - b.id)) FROM wide a JOIN wide b ON nearest_by(array_distance(a.v, b.v), 2)")
                .rows())
        .containsExactly("600 | 1");
  }

  @Test
  void hundredsOfLambdasShareOneBudget() {
    assertThat(run("ArraylaneProject", "SELECT %s FROM many", 500, SCALED + "[0]", ", "))
        .containsExactlyElementsOf(
            IntStream.range(0, 400).mapToObj(id -> each(500, i -> id * i + 1.0, " | ")).toList());
  }

  @Test
  void hundredsOfListsAreComputedForFewerRowsAtATime() {
    // Spark does not inline a column that is read twice, so one projection outputs all the lists.
    String sql =
        "SELECT %s FROM (SELECT %%s FROM many)"
            .formatted(each(500, "max(array_inner_product(c%d, c%<d))"::formatted, ", "));
    String twoProjections = "(?s)ArraylaneProject.*ArraylaneProject";
    assertThat(run(twoProjections, sql, 500, SCALED + " AS c%<d", ", "))
        .containsExactly(each(500, i -> 768 * Math.pow(399 * i + 1, 2), " | "));
  }

  /** Each expression needs 8 MB or more for the one row, and expression i gives 2i + 1. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ArraylaneProject | one | max(list_transform(v, x -> x * %dD + 1)[0])",
        "ArraylaneProject | one | round(array_norm(list_transform(v, x -> int(x) * %d + 1)) / 1000)",
        "vectorized | (SELECT /*+ REPARTITION(1) */ * FROM one) | list_transform(v, x -> x * %dD + 1)[0]",
        "by row | (SELECT /*+ REPARTITION(1) */ * FROM one) | array_distance(IF(id = %d, NULL, v), w) / 1000 * %<d + 1"
      })
  void largeIntermediatesShareOneBudget(String inPlan, String from, String expression) {
    assertThat(run(inPlan, "SELECT %s FROM " + from, TOO_MANY, expression, ", "))
        .containsExactly(each(TOO_MANY, i -> 2.0 * i + 1, " | "));
  }

  @Test
  void theConjunctsOfAFilterShareOneBudget() {
    assertThat(
            run(
                "ArraylaneFilter",
                "SELECT id FROM one WHERE %s",
                TOO_MANY,
                SCALED + "[0] > 2",
                " AND "))
        .containsExactly("0");
  }

  @Test
  void aSmallOutputDoesNotPinTheLargeListThatItCameFrom() {
    String firstRow = "list_transform(u, x -> list_transform(u, y -> y * %dD + x - 1))[0]";
    assertThat(run("ArraylaneProject", "SELECT %s FROM one", TOO_MANY, firstRow, ", "))
        .containsExactly(each(TOO_MANY, i -> Collections.nCopies(1024, 2.0 * i + 1), " | "));
  }

  /** Runs a query that holds {@code count} numbered forms of an expression, and checks its plan. */
  private static List<String> run(
      String inPlan, String query, int count, String expression, String separator) {
    String sql = query.formatted(each(count, expression::formatted, separator));
    assertThat(spark.run("EXPLAIN " + sql).rows().get(0)).containsPattern(inPlan);
    return spark.run(sql).rows();
  }

  /** The values for 1 to {@code count}, joined. */
  private static String each(int count, IntFunction<Object> value, String separator) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(value)
        .map(String::valueOf)
        .collect(Collectors.joining(separator));
  }

  @Test
  void joinsNeedNoSideInMemory() throws IOException {
    try (SqlWorker small = start("512m")) {
      // 1.6 GB: 400,000 rows of 4 KB.
      small.run(
          "CREATE TEMP VIEW r AS SELECT id, array(float(id), 0F) AS v, repeat(lpad(id, 8, '0'), 512) AS payload FROM range(0, 400000, 1, 4)");
      small.run("CREATE TEMP VIEW l AS SELECT * FROM range(0, 400000, 40000, 1)");
      String join =
          "SELECT count(*), sum(length(payload)), max(abs(l.id - r.id)) FROM l JOIN r ON nearest_by(array_distance(array(float(l.id), 0F), v), %d) WHERE l.id %s";
      for (String limit : List.of("10m", "-1")) {
        small.run("SET spark.sql.autoBroadcastJoinThreshold = " + limit);
        assertThat(small.run(join.formatted(3, "> 0")).rows()).containsExactly("27 | 110592 | 1");
      }
      small.run("RESET spark.sql.autoBroadcastJoinThreshold");
      assertThat(small.run(join.formatted(100_000, "= 200000")).rows())
          .containsExactly("100000 | 409600000 | 50000");
      String allPairs =
          "SELECT count(*) FROM range(4000) a JOIN range(4000) b ON array_distance(array(a.id), array(b.id)) >= 0";
      assertThat(small.run(allPairs).rows()).containsExactly("16000000");
    }
  }
}
