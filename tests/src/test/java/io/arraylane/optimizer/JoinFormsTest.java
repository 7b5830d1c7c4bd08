package io.arraylane.optimizer;

import static io.arraylane.optimizer.JoinTables.JOIN;
import static io.arraylane.optimizer.JoinTables.LEFT_ROWS;
import static io.arraylane.optimizer.JoinTables.RIGHT_ROWS;
import static io.arraylane.optimizer.JoinTables.USES_SPARKS;
import static io.arraylane.optimizer.JoinTables.check;
import static io.arraylane.optimizer.JoinTables.count;
import static io.arraylane.optimizer.JoinTables.logical;
import static io.arraylane.optimizer.JoinTables.query;
import static io.arraylane.optimizer.JoinTables.sortedLines;
import static io.arraylane.optimizer.JoinTables.spark;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way to write a join, against the plain query on the {@link JoinTables}. */
public class JoinFormsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.8 * C + 0.2 * r.w                                        | DESC | true
          float(1 - C * 0.5D)                                        | ASC  | true
          l.w - D / (1 + abs(r.w))                                   | DESC | true
          round(1 - C, 2)                                            | ASC  | false
          1 / (1 + D * D)                                            | DESC | false
          -exp(-abs(r.w)) * ln(C)                                    | ASC  | false
          pow(0.5, D)                                                | DESC | false
          floor(10 * sqrt(2 - 2 * array_cosine_similarity(l.v, r.v))) | ASC  | false
          acos(least(1, C))                                          | ASC  | false
          C - D + l.w * r.w                                          | DESC | false
          """)
  void nearestByTakesItsDirectionFromTheScore(String value, String order, boolean skipsPairs) {
    // Ties may fall either way, so only the values are compared.
    Dataset<Row> ours =
        check(
            "SELECT l.id, %s FROM l JOIN r ON nearest_by(%1$s, 3)".formatted(value),
            """
            SELECT id, x FROM (
              SELECT l.id, %s AS x, row_number() OVER (PARTITION BY l.id ORDER BY %1$s %s) AS n
              FROM l, r WHERE nanvl(%1$s, NULL) IS NOT NULL AND nanvl(%s, NULL) IS NOT NULL)
            WHERE n <= 3"""
                .formatted(value, order, value.contains("least") ? "C" : "0"));
    assertThat(Plans.metric(ours, JOIN, "exactPairs") < LEFT_ROWS * RIGHT_ROWS / 2)
        .isEqualTo(skipsPairs);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.8 * C + 0.2 * r.w                       | >= | 0.85
          D * greatest(l.w, 0.1) - array_cosine_similarity(r.v, array(1, 1, 1)) | <= | -0.9
          acos(least(1, C))                         | <= | 0.2
          """)
  void approxWithinTakesItsDirectionFromTheScore(String value, String comparison, String bound) {
    // Tables this small are searched in full, whatever the recall.
    Dataset<Row> ours =
        check(
            "SELECT l.id, r.id FROM l JOIN r ON approx_within(%s, %s, 0.9)".formatted(value, bound),
            "SELECT l.id, r.id FROM l JOIN r ON nanvl(%s, NULL) %s %s AND nanvl(%s, NULL) IS NOT NULL"
                .formatted(value, comparison, bound, value.contains("least") ? "C" : "0"));
    assertThat(logical(ours).search.recall()).isEqualTo(0.9);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "r.k = l.k",
        "l.f = r.f AND l.k + 1 <=> r.k",
        "array(l.f) <=> array(r.f) AND l.s COLLATE UTF8_LCASE = r.s COLLATE UTF8_LCASE"
      })
  void onlyRowsWithEqualKeysAreScored(String keys) {
    Dataset<Row> ours =
        check(
            "SELECT l.id, D FROM l LEFT JOIN r ON nearest_by(D, 2) AND D BETWEEN 0.1 AND 0.9 AND "
                + keys,
            """
            SELECT id, x FROM (
              SELECT l.id, D AS x, row_number() OVER (PARTITION BY l.id ORDER BY D) AS n
              FROM l LEFT JOIN r ON D BETWEEN 0.1 AND 0.9 AND %s)
            WHERE n <= 2"""
                .formatted(keys));
    assertThat(Plans.metric(ours, JOIN, "pairs")).isBetween(1L, count("l JOIN r ON " + keys));
    assertThat(logical(ours).search.goal().threshold()).isCloseTo(0.9, within(1e-6));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.id, r.id FROM l JOIN r ON l.k = r.k AND C > 0.9",
        "SELECT * FROM (SELECT r.id, dense_rank() OVER (PARTITION BY l.id, r.k ORDER BY round(D, 1)) n FROM r JOIN l USING (k)) WHERE n < 3",
        "SELECT l.id, min(D), min_by(r.v, D), first(l.s) FROM l LEFT JOIN r ON l.k = r.k WHERE l.id <> 8 GROUP BY l.id",
        "SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND D < 0.25)",
        "SELECT l.id, n.* FROM l, LATERAL (SELECT r.id FROM r WHERE r.k = l.k ORDER BY round(D, 1), r.id DESC LIMIT 2) n"
      })
  void keysLimitEveryForm(String sql) {
    assertThat(Plans.metric(check(sql, sql), JOIN, "pairs"))
        .isBetween(1L, count("l JOIN r USING (k)"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // Thresholds.
        "SELECT l.id, r.id, D FROM l LEFT JOIN r ON D < 0.2 AND l.k > 0",
        "SELECT l.id, r.id FROM l RIGHT JOIN r ON 1 - C <= 0.01",
        "SELECT id FROM l SEMI JOIN r ON D < 0.15 AND l.id < r.id",
        "SELECT id FROM l ANTI JOIN r ON C >= 0.995",
        "SELECT id, EXISTS (SELECT 1 FROM r WHERE D < 0.15) FROM l",
        "SELECT id FROM l WHERE k IN (SELECT k FROM r WHERE D < 0.25)",
        "SELECT l.id, r.id FROM l JOIN r ON D <= r.w",
        "SELECT l.id, r.id FROM l JOIN r ON l.w + 0.6 < C * r.w",
        "SELECT l.id, r.id FROM l JOIN r ON D < (SELECT max(k) / 10 FROM l)",
        "SELECT * FROM (SELECT l.id, r.id, D AS x FROM l, r) WHERE x = 0",
        // Windows and aggregates.
        "SELECT * FROM (SELECT l.id, r.id, rank() OVER (PARTITION BY l.id ORDER BY C * r.w DESC) n FROM l, r) WHERE n <= 6",
        "SELECT * FROM (SELECT l.id, r.id, rank() OVER (PARTITION BY l.id ORDER BY ln(C) + r.w NULLS FIRST) n FROM l, r WHERE l.id < 3) WHERE n = 1",
        "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY a ORDER BY x, b) n FROM (SELECT l.id a, r.id b, D x FROM l, r) WHERE x < 0.3) WHERE n <= 2",
        "SELECT l.k, max(C + r.w) FROM l, r WHERE r.id > 4 AND r.id < 299 GROUP BY l.k",
        "SELECT r.id, min(struct(D, l.id)) FROM l, r WHERE l.id > 5 GROUP BY r.id",
        "SELECT l.id, max_by(r.id, struct(C, r.id)) FROM l, r GROUP BY l.id",
        // Subqueries.
        "SELECT l.id, x FROM l, LATERAL (SELECT D AS x FROM r WHERE r.id > l.id AND r.k = 1 ORDER BY x LIMIT 3)",
        "SELECT l.id, n.* FROM l LEFT JOIN LATERAL (SELECT 1, r.id, C FROM r WHERE l.k > 1 ORDER BY C DESC, id LIMIT 2) n ON true",
        "SELECT l.id, n.* FROM l JOIN LATERAL (SELECT r.id FROM r ORDER BY D NULLS FIRST, id LIMIT 2) n ON n.id > l.id"
      })
  void aPlainQueryKeepsItsResult(String sql) {
    check(sql, sql);
  }

  @Test
  void nearestByMayStandInWhere() {
    String on = "SELECT l.id, D FROM l JOIN r ON l.k = r.k AND r.id > l.id AND nearest_by(D, 2)";
    for (String from : List.of("l, r WHERE l.k = r.k AND", "l JOIN r USING (k) WHERE")) {
      assertThat(
              sortedLines(
                  query("SELECT l.id, D FROM " + from + " nearest_by(D, 2) AND r.id > l.id")))
          .isNotEmpty()
          .isEqualTo(sortedLines(query(on)));
    }
    assertThatThrownBy(() -> count("l LEFT JOIN r ON l.k = r.k WHERE nearest_by(D, 1)"))
        .hasMessageContaining("move it into ON");
  }

  /** Spark decorrelates these, so the oracle must not be the same query. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.id, n.id FROM l, LATERAL (SELECT r.id FROM r WHERE r.k = l.k + 1 ORDER BY round(D, 1), r.id DESC LIMIT 1 OFFSET 1) n",
        "SELECT * FROM (SELECT id, (SELECT r.id FROM r WHERE r.k = l.k + 1 ORDER BY round(D, 1), r.id DESC LIMIT 1 OFFSET 1) n FROM l) WHERE n >= 0"
      })
  void aSubqueryMaySortByAnOuterColumn(String sql) {
    check(
        sql,
        "SELECT a, b FROM (SELECT l.id a, r.id b, row_number() OVER (PARTITION BY l.id ORDER BY round(D, 1), r.id DESC) n FROM l JOIN r ON r.k = l.k + 1) WHERE n = 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.id, C + r.w FROM l LEFT JOIN r EXACT NEAREST 6 BY SIMILARITY C + r.w",
        "SELECT l.id, min_by(D, D, 3) FROM l, r GROUP BY l.id"
      })
  void newerSparksOwnFormsKeepTheirResults(String sql) {
    Assumptions.assumeTrue(USES_SPARKS);
    check(sql, sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT D FROM l, r                                         | nothing limits the pairs
          SELECT 1 FROM l JOIN r ON D < 1 OR l.id = r.id             | a threshold that AND joins
          SELECT 1 FROM l FULL JOIN r ON D < 1                       | write a FULL join as
          SELECT 1 FROM l JOIN r ON abs(C) > 0.9                     | whether abs rises or falls
          SELECT 1 FROM l JOIN r ON greatest(D, 0.1) < 0.5           | a pair that has no score
          SELECT min(D), count(*) FROM l, r GROUP BY l.id            | another aggregate
          SELECT min(D), max(D) FROM l, r GROUP BY l.id              | another aggregate
          SELECT min(D) FROM l, r GROUP BY l.k, r.k                  | the groups depend on both sides
          SELECT * FROM (SELECT rank() OVER (PARTITION BY l.id ORDER BY D) n FROM l, r) WHERE n > 2 | the rank has no limit
          SELECT * FROM (SELECT rank() OVER (PARTITION BY l.id + r.k ORDER BY D) n FROM l, r) WHERE n < 2 | mixes both sides
          """)
  void explainSaysWhyAJoinIsDeclined(String sql, String reason) {
    assertThat(Plans.text(query(sql))).contains("no nearest join: ", reason).doesNotContain(JOIN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          C * r.w | write greatest(r.w, 0)
          C + D   | its scores disagree
          sin(D)  | whether SIN rises or falls
          """)
  void anUnclearDirectionIsRefused(String value, String advice) {
    for (String function : List.of("nearest_by", "approx_within")) {
      assertThatThrownBy(
              () ->
                  query("SELECT 1 FROM l JOIN r ON %s(%s, 1)".formatted(function, value)).collect())
          .hasMessageContainingAll(function, advice);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT r.k, avg(D) FROM l JOIN r ON nearest_by(D, 2) GROUP BY r.k",
        "SELECT l.id FROM l JOIN r ON nearest_by(D, 2) WHERE D > r.w ORDER BY D + 1",
        "SELECT sum(D) OVER (PARTITION BY r.k) FROM l LEFT JOIN r ON nearest_by(D, 2) AND l.k = 1",
        "SELECT D FROM l JOIN r ON D < 0.2 JOIN range(9) o ON o.id = r.k",
        "SELECT id FROM l ANTI JOIN r ON D < 0.2"
      })
  void noVectorLeavesTheJoinForItsScore(String sql) {
    Dataset<Row> rows = query(sql);
    SparkPlan join =
        Plans.nodes(rows).stream()
            .filter(node -> node.nodeName().equals(JOIN))
            .findFirst()
            .orElseThrow();
    assertThat(join.schema().fieldNames()).contains("_nearest_score").doesNotContain("v");
    assertThat(Scala.list(join.children()))
        .allSatisfy(side -> assertThat(side.schema().fieldNames()).doesNotContain("f", "s"));
  }

  @Test
  void onlyTheFieldsInUseAreRead() {
    TestSpark.parquetCopy(query("SELECT struct(id, v, s) AS item FROM r"))
        .createOrReplaceTempView("nested");
    Dataset<Row> rows =
        query(
            "SELECT item.id FROM l LEFT JOIN nested ON nearest_by(array_distance(l.v, item.v), 1) WHERE l.id = 2");
    assertThat(TestSpark.lines(rows)).containsExactly("NULL");
    assertThat(Plans.text(rows)).contains("struct<item:struct<id:int,v:array<float>>>");
  }

  @Test
  void theJoinKnowsItsSizeAndItsNulls() {
    String sql =
        "SELECT b.id FROM range(1000) a %s JOIN range(50000) b ON nearest_by(array_distance(array(a.id), array(b.id)), 3)";
    NearestJoin inner = logical(query(sql.formatted("")));
    assertThat(inner.maxRows().get()).isEqualTo(3000L);
    assertThat(inner.stats().sizeInBytes().toLong()).isBetween(3000L * 16, 3000L * 64);
    assertThat(Trees.output(inner))
        .extracting(Attribute::nullable)
        .containsExactly(false, false, false);
    assertThat(Trees.output(logical(query(sql.formatted("LEFT")))))
        .extracting(Attribute::nullable)
        .containsExactly(false, true, true);
  }

  @Test
  void conditionsOnOneSideReachItsScanAndGuardItsVectors() {
    assertThat(Plans.text(query("SELECT l.id FROM l LEFT JOIN r ON nearest_by(D, 1) AND r.k = 1")))
        .contains("EqualTo(k,1)");
    String ragged = "(SELECT id, slice(v, 1, 2 + id % 2) AS x FROM l WHERE id > 14) a";
    String score = "array_distance(a.x::FLOAT[3], r.v)";
    assertThat(count("%s JOIN r ON size(a.x) = 3 AND nearest_by(%s, 1)".formatted(ragged, score)))
        .isEqualTo(5);
    assertThat(
            count("%s LEFT JOIN r ON nearest_by(%s, 2) AND size(a.x) = 3".formatted(ragged, score)))
        .isEqualTo(5 * 2 + 4);
    assertThat(
            count(
                "%s SEMI JOIN r ON size(a.x) = size(r.v) + r.id * 0 * a.id AND %s < 9"
                    .formatted(ragged, score)))
        .isEqualTo(5);
  }

  @Test
  void equalJoinsAreComputedOnce() {
    String nearest = "SELECT l.id FROM l JOIN r ON nearest_by(D + r.w, 3) AND D < 5 AND l.f = r.f";
    query("CACHE LAZY TABLE kept AS " + nearest);
    assertThat(Plans.text(query(nearest))).contains("Scan In-memory table kept");
    query("UNCACHE TABLE kept");

    Dataset<Row> twice =
        query(
            "WITH p AS (SELECT l.id, D AS x FROM l JOIN r ON D < 0.2) SELECT /*+ MERGE(a) */ a.x + b.x FROM p a JOIN p b USING (id)");
    assertThat(twice.collectAsList()).isNotEmpty();
    assertThat(Plans.nodes(twice)).anyMatch(ReusedExchangeExec.class::isInstance);
    assertThat(Plans.names(twice)).containsOnlyOnce(JOIN);
  }

  @Test
  void copiesOfAJoinKeepTheirOwnScores() {
    String nearest = "SELECT l.id, l.v, D AS score FROM l JOIN r ON nearest_by(D, 1)";
    String twice =
        "SELECT l.id, r.id FROM %s l JOIN %1$s r ON nearest_by(D, 99) AND l.score < r.score";
    TestSpark.parquetCopy(query(nearest)).createOrReplaceTempView("stored");
    assertThat(sortedLines(query("WITH p AS (" + nearest + ") " + twice.formatted("p"))))
        .isNotEmpty()
        .isEqualTo(sortedLines(query(twice.formatted("stored"))));
  }

  @Test
  void copiesOfAJoinKeepTheirOwnRanks() {
    String sql =
        "WITH p AS (SELECT v, n FROM nearest_join(TABLE(l), TABLE(r), 2, 'l2', vector => 'v', rank => 'n') WHERE id = 0)"
            + " SELECT l.n, r.n FROM p l JOIN p r ON nearest_by(D, 9) AND l.n < r.n";
    assertThat(sortedLines(query(sql))).containsExactly("1 | 2");
  }

  @Test
  void aScoreIsNotTakenForAColumnOfItsType() {
    String sql =
        "SELECT %s FROM (SELECT float(id) AS x, v FROM l) l JOIN r ON nearest_by(D, 1) AND l.x < r.id";
    LogicalPlan score = query(sql.formatted("D")).queryExecution().optimizedPlan();
    assertThat(score.sameResult(query(sql.formatted("D")).queryExecution().optimizedPlan()))
        .isTrue();
    assertThat(score.sameResult(query(sql.formatted("x")).queryExecution().optimizedPlan()))
        .isFalse();
  }

  @Test
  void lateralBreaksTiesWithoutAnIdThatARetryWouldChange() {
    // Most left rows have copies here, and each copy gets its own matches.
    String sql =
        "SELECT l.k, n.id FROM (SELECT k, s, map(k IS NULL, f) m, array(float(k), 1F, 0F) v FROM l) l,"
            + " LATERAL (SELECT r.id FROM r ORDER BY round(D, 1), r.id DESC LIMIT 2) n";
    Dataset<Row> ours = check(sql, sql);
    assertThat(ours.queryExecution().optimizedPlan().deterministic()).isTrue();
    assertThat(Plans.text(ours)).contains("ReadSchema: struct<k:int>");
  }

  @Test
  void theInputFileIsKnownAboveTheJoin() {
    String file = spark.table("r").inputFiles()[0];
    String sql =
        "SELECT input_file_name(), input_file_block_start() FROM VALUES (array(1F, 1F, 1F)) l(v) JOIN r ON ";
    for (String condition : List.of("D < 0.1", "nearest_by(D, 2)")) {
      assertThat(TestSpark.lines(query(sql + condition))).isNotEmpty().containsOnly(file + " | 0");
    }
  }
}
