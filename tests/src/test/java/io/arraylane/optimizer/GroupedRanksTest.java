package io.arraylane.optimizer;

import static io.arraylane.optimizer.JoinTables.JOIN;
import static io.arraylane.optimizer.JoinTables.LEFT_ROWS;
import static io.arraylane.optimizer.JoinTables.RIGHT_ROWS;
import static io.arraylane.optimizer.JoinTables.check;
import static io.arraylane.optimizer.JoinTables.logical;
import static io.arraylane.optimizer.JoinTables.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Plans;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The k nearest of each category, and the k nearest documents by their chunks, as plain SQL. */
public class GroupedRanksTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | l.id, r.k, D, row_number() OVER (PARTITION BY l.id, r.k ORDER BY D NULLS LAST) n FROM l, r
          2 | l.id, r.id, rank() OVER (PARTITION BY l.id, r.f, r.s COLLATE UTF8_LCASE ORDER BY C DESC) n FROM r, l WHERE l.id > 11
          1 | l.k, r.id, dense_rank() OVER (PARTITION BY l.k, 6 div r.k ORDER BY D + r.w) n FROM l LEFT JOIN r ON D < 0.5 AND r.k > l.id
          """)
  void aWindowMayBePartitionedByRightColumnsToo(int per, String select) {
    String sql = "SELECT * FROM (SELECT %s) WHERE n <= 2".formatted(select);
    Dataset<Row> ours = check(sql, sql);
    assertThat(logical(ours).rightInput.per()).hasSize(per);
    assertThat(Plans.metric(ours, JOIN, "numOutputRows"))
        .isBetween(1L, LEFT_ROWS * RIGHT_ROWS / 20L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | l.id, max(C), row_number() OVER (PARTITION BY l.id ORDER BY max(C) DESC) n FROM l, r GROUP BY l.id, nullif(r.id div 30, 1)
          0 | l.k, r.f, min(D), rank() OVER (PARTITION BY l.k ORDER BY min(D) NULLS LAST) n FROM r, l GROUP BY r.f, l.k
          1 | l.id, r.k, r.id % 9, row_number() OVER (PARTITION BY l.id, r.k ORDER BY min(D), r.id % 9) n FROM l, r GROUP BY l.id, r.k, r.id % 9 HAVING min(D) < 0.4
          0 | l.id, r.s, min_by(r.v, D), first(l.s), rank() OVER (PARTITION BY l.id ORDER BY min(D) NULLS LAST) n FROM l LEFT JOIN r ON l.k = r.k AND D < 0.4 GROUP BY l.id, r.s
          """)
  void groupsMayBeRankedByTheirBestScore(int per, String select) {
    String sql = "SELECT * FROM (SELECT %s) WHERE n <= 3".formatted(select);
    Dataset<Row> ours = check(sql, sql);
    assertThat(logical(ours).rightInput.per()).hasSize(per);
    assertThat(logical(ours).rightInput.distinctBy()).isNotEmpty();
    assertThat(Plans.metric(ours, JOIN, "numOutputRows"))
        .isBetween(1L, LEFT_ROWS * RIGHT_ROWS / 20L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rank()       | min(D) NULLS FIRST | true            | write NULLS LAST
          rank()       | min(D) DESC        | true            | more than their best pairs
          dense_rank() | max(C) DESC        | true            | more than their best pairs
          rank()       | max(C) DESC        | count(*) > 1    | more than their best pairs
          rank()       | max(C) DESC        | max(C) < 0.9    | filter the pairs with WHERE
          """)
  void groupsThatNeedOtherPairsAreLeftToSpark(
      String rank, String order, String having, String reason) {
    String sql =
        "SELECT * FROM (SELECT %s OVER (PARTITION BY l.id ORDER BY %s) n FROM l, r GROUP BY l.id, r.k HAVING %s) WHERE n <= 2";
    assertThat(Plans.text(query(sql.formatted(rank, order, having))))
        .contains(reason)
        .doesNotContain(JOIN);
  }
}
