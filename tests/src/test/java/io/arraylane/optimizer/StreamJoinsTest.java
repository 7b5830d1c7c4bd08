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
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

/** The rows of l arrive in two batches, and must give what the same query gives over the table. */
class StreamJoinsTest {
  private static final List<String> FORMS =
      List.of(
          "SELECT l.id, D FROM %s l LEFT JOIN r ON nearest_by(D, 2) AND NOT EXISTS (SELECT 1 FROM r seen WHERE seen.k = l.k AND seen.id = r.id)",
          "SELECT l.id, r.id, D FROM r JOIN %s l ON D < 0.2 AND l.k = r.k",
          "SELECT l.id, r.id FROM %s l LEFT JOIN r ON C > 0.995",
          "SELECT l.id, x FROM %s l, LATERAL (SELECT D AS x FROM r ORDER BY x LIMIT 2)",
          "SELECT l.w, D FROM (SELECT a.v, r.w AS w FROM %s a JOIN r USING (id)) l JOIN r ON nearest_by(D, 2) AND l.w < r.w",
          "SELECT id FROM %s l SEMI JOIN r ON D < 0.1",
          "SELECT id FROM %s l WHERE NOT EXISTS (SELECT 1 FROM r WHERE D < 0.1)");

  @Test
  void aStreamIsJoinedToATableByOurOperator() throws Exception {
    String folder = TestSpark.newPath().toString();
    spark.table("l").repartition(2).write().parquet(folder);
    spark
        .readStream()
        .schema(spark.table("l").schema())
        .option("maxFilesPerTrigger", 1)
        .parquet(folder)
        .createOrReplaceTempView("arriving");
    StreamingQuery stream =
        allForms("arriving")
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
    assertThat(sortedLines(spark.table("joined"))).isEqualTo(sortedLines(allForms("l")));
    assertThat(spark.table("joined").select("form").distinct().count()).isEqualTo(FORMS.size());
    assertThat(
            printedPlan(stream)
                .lines()
                .takeWhile(line -> !line.contains("Initial Plan"))
                .filter(line -> line.contains(JOIN)))
        .hasSize(FORMS.size());
    // Each form reads each batch once.
    long rowsRead = FORMS.size() * LEFT_ROWS / 2L;
    assertThat(Stream.of(stream.recentProgress()).map(StreamingQueryProgress::numInputRows))
        .containsExactly(rowsRead, rowsRead);
  }

  /** In one query, since a stream takes long to start. */
  private static Dataset<Row> allForms(String left) {
    return query(
        IntStream.range(0, FORMS.size())
            .mapToObj(
                i ->
                    "SELECT %d AS form, string(struct(*)) FROM (%s)"
                        .formatted(i, FORMS.get(i).formatted(left)))
            .collect(Collectors.joining(" UNION ALL ")));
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
