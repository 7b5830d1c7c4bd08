package io.arraylane.optimizer;

import static io.arraylane.optimizer.JoinTables.JOIN;
import static io.arraylane.optimizer.JoinTables.check;
import static io.arraylane.optimizer.JoinTables.logical;
import static io.arraylane.optimizer.JoinTables.plainLines;
import static io.arraylane.optimizer.JoinTables.query;
import static io.arraylane.optimizer.JoinTables.sortedLines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.interop.Columns;
import io.arraylane.interop.Trees;
import io.arraylane.testing.Plans;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Subqueries among a join's conditions, against Spark's filter of the cross join. */
public class ExclusionsTest {
  private static final String UNSEEN =
      "NOT EXISTS (SELECT 1 FROM seen WHERE seen.who = l.id AND seen.item = r.id)";

  /**
   * A history is mostly of its user's nearest rows, so that it changes the result. Some users have
   * none, some rows repeat, user 7 has a NULL item, and a few items have a NULL user.
   */
  @BeforeAll
  static void writeHistories() {
    JoinTables.table(
        "seen",
        """
        SELECT if(hash(l.id, r.id, SEED) % 40 = 0, NULL, bigint(l.id)) AS who, r.id AS item, r.k, r.f, r.s, r.w
        FROM l JOIN r ON nearest_by(D, 8), range(2) copy
        WHERE l.id % 6 <> 0 AND hash(l.id, r.id, copy.id, SEED) % 3 = 0
        UNION ALL SELECT 7, NULL, NULL, NULL, NULL, NULL""",
        1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        UNSEEN,
        "r.id NOT IN (SELECT DISTINCT item FROM seen WHERE who = l.id)",
        "r.k NOT IN (SELECT k FROM seen WHERE who = l.id AND w > 0)",
        "(nullif(l.id, 9), r.id) NOT IN (SELECT who, item FROM seen WHERE item IS NOT NULL)",
        "(l.id, r.k) NOT IN (SELECT who, k FROM seen WHERE who IS NOT NULL)",
        "NOT EXISTS (SELECT 1 FROM seen WHERE seen.f <=> l.f AND seen.f = r.f AND seen.s COLLATE UTF8_LCASE <=> r.s COLLATE UTF8_LCASE)",
        "NOT EXISTS (SELECT 1 FROM seen WHERE who = l.id AND item = r.id AND seen.w < l.w)",
        "r.id IN (SELECT item FROM seen WHERE who = l.id GROUP BY item HAVING count(*) < 2)"
      })
  void anExclusionAppliesBeforeTheRanking(String condition) {

    String allowed = "FROM l, r WHERE nanvl(D, NULL) IS NOT NULL AND " + condition;
    // Ties may fall either way, so the scores must be the best, and the pairs merely allowed.
    List<String> expected =
        plainLines(
            "SELECT l.id, D, row_number() OVER (PARTITION BY l.id ORDER BY D) <= 3, r.id "
                + allowed);
    Dataset<Row> ours =
        query("SELECT l.id, D, r.id FROM l JOIN r ON nearest_by(D, 3) AND " + condition);
    List<String> found = sortedLines(ours);

    assertThat(found.stream().map(line -> line.substring(0, line.lastIndexOf(" | "))))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            expected.stream()
                .filter(line -> line.contains("true"))
                .map(line -> line.substring(0, line.indexOf(" | true")))
                .toList());
    assertThat(expected.stream().map(line -> line.replaceAll(" \\| (true|false)", "")).toList())
        .containsAll(found);
    assertThat(found).doesNotHaveDuplicates();
    assertThat(Plans.names(ours)).contains(JOIN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM (SELECT l.id, r.id, rank() OVER (PARTITION BY l.id ORDER BY C DESC) n FROM l, r WHERE l.id > 11 AND "
            + UNSEEN
            + ") WHERE n <= 2",
        "SELECT l.id, min(D) FROM l CROSS JOIN r ANTI JOIN seen ON who = l.id AND item = r.id GROUP BY l.id"
      })
  void windowsAndAggregatesTakeOneToo(String sql) {
    assertThat(logical(check(sql, sql)).conditions.toString()).contains("sorted_array_contains");
  }

  @Test
  void anOuterJoinKeepsARowWhoseMatchesAreAllExcluded() {
    // The NULL in user 7's history makes NOT IN unknown for every item.
    String sql =
        "SELECT l.id, count(r.id) FROM l LEFT JOIN r ON nearest_by(D, 2, 0.9) AND r.id NOT IN (SELECT item FROM seen WHERE who = l.id)"
            + " WHERE l.id IN (6, 7) GROUP BY l.id";
    assertThat(sortedLines(query(sql))).containsExactly("6 | 2", "7 | 0");
    assertThat(logical(query(sql)).search.recall()).isEqualTo(0.9);
  }

  @Test
  void theEntryPointForCallsMeansNotExists() {
    String sql = "SELECT l.id, D FROM l LEFT JOIN r ON nearest_by(D, 3)";
    LogicalPlan seen = query("SELECT who, item FROM seen").queryExecution().analyzed();
    Dataset<Row> ours =
        Columns.rewritten(
            query(sql),
            plan -> {
              Join join = (Join) plan.children().head();
              List<Attribute> ids =
                  List.of(join.left().output().head(), join.right().output().head());
              return Trees.over(plan, Exclusions.exclude(join, seen, ids));
            });
    assertThat(sortedLines(ours))
        .isEqualTo(sortedLines(query(sql + " AND " + UNSEEN)))
        .isNotEqualTo(sortedLines(query(sql)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NOT EXISTS (SELECT 1 FROM seen WHERE who < l.id AND item < r.id)             | tied to neither side
          (l.id = 1 OR EXISTS (SELECT 1 FROM seen WHERE who = l.id AND item = r.id))   | has a subquery
          r.id NOT IN (SELECT max(item) FROM seen WHERE who < l.id)                    | compute the rest in a view
          """)
  void whatCannotBeTestedForAPairIsRefused(String condition, String advice) {
    assertThatThrownBy(
            () -> query("SELECT 1 FROM l JOIN r ON nearest_by(D, 1) AND " + condition).collect())
        .hasMessageContainingAll("nearest_by", advice);
  }
}
