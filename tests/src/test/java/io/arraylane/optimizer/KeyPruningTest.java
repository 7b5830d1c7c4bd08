package io.arraylane.optimizer;

import static io.arraylane.optimizer.JoinTables.JOIN;
import static io.arraylane.optimizer.JoinTables.query;
import static io.arraylane.optimizer.JoinTables.sortedLines;
import static io.arraylane.optimizer.JoinTables.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A keyed join reads only the partitions that can match. The table has five, one of them NULL. */
public class KeyPruningTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  @BeforeAll
  static void partitionByKey() {
    String folder = TestSpark.newPath().toString();
    spark.table("r").write().partitionBy("k").parquet(folder);
    spark.read().parquet(folder).createOrReplaceTempView("parts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (SELECT * FROM l WHERE k = 1) l LEFT JOIN %s r ON l.k = r.k AND nearest_by(D, 2)          | 1
          l JOIN %s r ON l.k = r.k AND nearest_by(D, 2) WHERE r.k = 3                               | 1
          l JOIN %s r ON l.k = r.k AND nearest_by(D, 2) WHERE l.id IN (0, 1, 6)                     | 2
          %s l JOIN r ON l.k = r.k AND D < 0.3 AND r.id = 20                                        | 1
          (SELECT * FROM l WHERE id < 2 ORDER BY id LIMIT 1) l JOIN %s r ON l.k = r.k AND D < 0.3   | 2
          %s l LEFT JOIN r ON l.k = r.k AND nearest_by(D, 1) AND r.k = 0 AND r.id = 20              | 5
          l JOIN %s r ON l.k <=> r.k AND nearest_by(D, 2) WHERE l.id = 4                            | 5
          """)
  void onlyPartitionsThatCanMatchAreRead(String from, int partitions) {
    Dataset<Row> ours = query("SELECT l.id, D FROM " + from.formatted("parts"));
    assertThat(sortedLines(ours))
        .isNotEmpty()
        .isEqualTo(sortedLines(query("SELECT l.id, D FROM " + from.formatted("r"))));
    assertThat(Plans.names(ours)).contains(JOIN);
    assertThat(partitionsRead(ours)).isEqualTo(partitions);
  }

  @Test
  void aSideThatIsNotRepeatableLosesNoMatch() {
    // This passes for deterministic, and gives another key at each call.

    spark
        .udf()
        .register("next_key", (Integer id) -> CALLS.getAndIncrement() % 4, DataTypes.IntegerType);
    String sql =
        "SELECT l.id FROM (SELECT id, v, next_key(id) AS k FROM l WHERE id = 1) l JOIN parts r ON l.k = r.k AND nearest_by(D, 1)";
    assertThat(sortedLines(query(sql))).containsExactly("1");
    assertThat(CALLS).hasValue(1);
  }

  private static long partitionsRead(Dataset<Row> rows) {
    return Plans.nodes(rows).stream()
        .filter(
            node ->
                node instanceof FileSourceScanExec scan
                    && scan.relation().partitionSchema().nonEmpty())
        .mapToLong(scan -> scan.metrics().apply("numPartitions").value())
        .sum();
  }
}
