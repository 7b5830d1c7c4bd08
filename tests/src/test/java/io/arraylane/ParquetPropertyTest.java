package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.testing.DuckDb;
import io.arraylane.testing.ListFiles;
import io.arraylane.testing.Plans;
import io.arraylane.testing.SplitRowFile;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our reader against Spark's non-vectorized one. */
class ParquetPropertyTest {
  private static final int FILES = Integer.getInteger("files", 42);

  private final SparkSession spark = TestSpark.newSession();
  private final SparkSession oracle = TestSpark.newStockSession();

  @BeforeEach
  void configure() {
    oracle.conf().set("spark.sql.parquet.enableVectorizedReader", false);
  }

  @Test
  void generatedFiles() throws IOException {
    Random random = new Random(1);
    long equalSized = 0;
    for (int variant = 0; variant < FILES; variant++) {
      String path = new ListFiles(variant).write(500).toString();
      Dataset<Row> stock = oracle.read().parquet(path);
      List<String> expected = TestSpark.lines(stock);
      spark.conf().set(Settings.BATCH_BYTES, List.of("1b", "700b", "256k").get(random.nextInt(3)));
      spark
          .conf()
          .set(
              "spark.sql.parquet.columnarReaderBatchSize",
              List.of(33, 4096).get(random.nextInt(2)));
      spark
          .conf()
          .set(
              "spark.sql.files.maxPartitionBytes",
              random.nextBoolean() ? 1 << 30 : Files.size(Path.of(path)) / 3);

      Dataset<Row> all = spark.read().schema(stock.schema()).parquet(path);
      assertThat(TestSpark.lines(all)).as("variant %d", variant).isEqualTo(expected);
      assertThat(Plans.metric(all, "Scan", "arraylaneRows")).isEqualTo(500);
      equalSized += Plans.metric(all, "Scan", "arraylaneFixedSizeRows");

      int from = random.nextInt(400);
      Dataset<Row> some = all.where("id BETWEEN %d AND %d OR id = 490".formatted(from, from + 20));
      assertThat(TestSpark.lines(some))
          .as("variant %d from %d", variant, from)
          .isEqualTo(
              Stream.concat(
                      expected.subList(from, from + 21).stream(), Stream.of(expected.get(490)))
                  .toList());
      assertThat(Plans.metric(some, "Scan", "arraylaneRows")).isBetween(22L, 300L);
      assertThat(Plans.metric(some, "Scan", "arraylanePages"))
          .isLessThan(Plans.metric(all, "Scan", "arraylanePages"));
    }
    assertThat(equalSized).isBetween(FILES * 100L, FILES * 490L);
  }

  @Test
  void rowsThatSpanPages() throws IOException {
    Random random = new Random(1);
    for (String batchBytes : List.of("1b", "100b", "1k", "256k")) {
      String path = SplitRowFile.write(random, 400).toString();
      spark.conf().set(Settings.BATCH_BYTES, batchBytes);
      Dataset<Row> rows = spark.read().parquet(path);
      assertThat(TestSpark.lines(rows)).isEqualTo(TestSpark.lines(oracle.read().parquet(path)));
      assertThat(Plans.metric(rows, "Scan", "arraylaneRows")).isEqualTo(400);
    }
  }

  @Test
  void publicFiles() throws IOException {
    long ours = 0;
    // Spark's vectorized reader shifts the values after DuckDB's NULL arrays, and it still reads
    // those inside a struct. The next test has the top-level case.
    try (Stream<Path> files = Files.walk(TestSpark.outsideData("parquet"))) {
      for (Path file :
          files
              .filter(
                  each ->
                      each.toString().endsWith(".parquet")
                          && !each.toString().endsWith("_nullrow.parquet"))
              .sorted()
              .toList()) {
        List<String> expected;
        try {
          expected = TestSpark.lines(oracle.read().parquet(file.toString()));
        } catch (Exception sparkCannotReadIt) {
          continue;
        }
        Dataset<Row> rows = spark.read().parquet(file.toString());
        assertThat(TestSpark.lines(rows)).as("%s", file).isEqualTo(expected);
        ours += Long.signum(Plans.metric(rows, "Scan", "arraylaneRows"));
      }
    }
    assertThat(ours).as("files whose lists we read").isGreaterThanOrEqualTo(7);
  }

  @Test
  void aNullArrayWithLevelsForEachElement() {
    Dataset<Row> rows =
        spark
            .read()
            .parquet(TestSpark.outsideData("parquet/writers/duck_nullrow.parquet").toString())
            .select("v");
    assertThat(TestSpark.lines(rows).stream().map(row -> row.replace(".0", "")))
        .containsExactly("[1, 2]", "NULL", "[3, 4]", "[5, 6]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"V1", "V2"})
  void duckDbFiles(String version) throws SQLException {
    String path = TestSpark.newPath() + ".parquet";
    String query =
        "SELECT i AS id, CASE WHEN i % 5 <> 1 THEN [i, sin(i), NULL]::FLOAT[3] END AS v FROM range(3000) t(i)";
    try (Connection duck = DuckDb.connect()) {
      DuckDb.lines(
          duck,
          "COPY (%s) TO '%s' (FORMAT parquet, PARQUET_VERSION %s, ROW_GROUP_SIZE 2048)"
              .formatted(query, path, version));
      Dataset<Row> rows = spark.read().parquet(path);
      assertThat(TestSpark.lines(rows)).isEqualTo(DuckDb.lines(duck, query));
      assertThat(Plans.metric(rows, "Scan", "arraylaneRows")).isEqualTo(3000);
    }
  }
}
