package io.arraylane.optimizer;

import static io.arraylane.optimizer.JoinTables.JOIN;
import static io.arraylane.optimizer.JoinTables.LEFT_ROWS;
import static io.arraylane.optimizer.JoinTables.query;
import static io.arraylane.optimizer.JoinTables.sortedLines;
import static io.arraylane.optimizer.JoinTables.spark;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.TestSpark;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of l arrive in two batches, and must give what the same query gives over the table. */
class StreamJoinsTest {
  @BeforeAll
  static void openStream() {
    String folder = TestSpark.newPath().toString();
    spark.table("l").repartition(2).write().parquet(folder);
    spark
        .readStream()
        .schema(spark.table("l").schema())
        .option("maxFilesPerTrigger", 1)
        .parquet(folder)
        .createOrReplaceTempView("arriving");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT l.id, D FROM %s l LEFT JOIN r ON nearest_by(D, 2) AND NOT EXISTS (SELECT 1 FROM r seen WHERE seen.k = l.k AND seen.id = r.id)",
        "SELECT l.id, r.id, D FROM r JOIN %s l ON D < 0.2 AND l.k = r.k",
        "SELECT l.id, r.id FROM %s l LEFT JOIN r ON C > 0.995",
        "SELECT id FROM %s l SEMI JOIN r ON D < 0.1",
        "SELECT id FROM %s l WHERE NOT EXISTS (SELECT 1 FROM r WHERE D < 0.1)"
      })
  void aStreamIsJoinedToATableByOurOperator(String sql) throws Exception {
    StreamingQuery stream =
        query(sql.formatted("arriving"))
            .writeStream()
            .format("memory")
            .queryName("joined")
            .option("checkpointLocation", TestSpark.newPath().toString())
            .trigger(Trigger.AvailableNow())
            .start();
    try {
      assertThat(stream.awaitTermination(120_000)).isTrue();
    } finally {
      stream.stop();
    }
    assertThat(sortedLines(spark.table("joined")))
        .isNotEmpty()
        .isEqualTo(sortedLines(query(sql.formatted("l"))));
    assertThat(printedPlan(stream)).contains(JOIN).doesNotContain("no nearest join");
    // A batch that was read twice would be counted twice.
    assertThat(Stream.of(stream.recentProgress()).map(StreamingQueryProgress::numInputRows))
        .containsExactly(LEFT_ROWS / 2L, LEFT_ROWS / 2L);
  }

  private static String printedPlan(StreamingQuery stream) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    scala.Console.withOut(
        text,
        () -> {
          stream.explain();
          return null;
        });
    return text.toString(StandardCharsets.UTF_8);
  }
}
