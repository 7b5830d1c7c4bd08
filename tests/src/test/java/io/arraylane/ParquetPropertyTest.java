package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    try (Stream<Path> files = Files.walk(TestSpark.outsideData("parquet"))) {
      for (Path file :
          files.filter(each -> each.toString().endsWith(".parquet")).sorted().toList()) {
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
  void float16OpensAsFloat() {
    String path = TestSpark.outsideData("parquet/writers/pa_float16.parquet").toString();
    spark.sql("CREATE TEMP VIEW halves USING parquet OPTIONS (path '%s')".formatted(path));
    for (Dataset<Row> rows :
        List.of(
            spark.read().parquet(path),
            spark.sql("SELECT * FROM parquet.`%s`".formatted(path)),
            spark.table("halves"))) {
      assertThat(TestSpark.lines(rows.select("v")))
          .containsExactly("[1.0, 0.25]", "[-2.0, 1024.0]");
    }
  }

  @Test
  void listsInStructsAndInLists() {
    String path = TestSpark.newPath().toString();
    String list =
        "if(hash(id, %1$s, 1) %% 9 = 0, NULL, transform(slice(sequence(1, 40), 1, abs(hash(id, %1$s)) %% %2$d), i -> if(hash(id, i) %% 30 = 0, NULL, float(id + i))))";
    String lists =
        "if(id %% 11 = 0, NULL, transform(slice(array(1, 2, 3), 1, int(id %% 4)), j -> %s))"
            .formatted(list.formatted("j", 40));
    oracle
        .sql(
            """
            SELECT id, %1$s AS m, array(%1$s, NULL) AS cube,
              if(id %% 7 = 0, NULL, named_struct('name', string(id), 'v', %2$s,
                'inner', if(id %% 5 = 0, NULL, named_struct('m', %1$s, 'v', %2$s)), 'tags', array('a'))) AS s
            FROM range(0, 700, 1, 1)
            """
                .formatted(lists, list.formatted("0", 5)))
        .write()
        .option("parquet.page.row.count.limit", 30)
        .option("parquet.block.size", 60_000)
        .parquet(path);
    for (String batchBytes : List.of("1b", "3k", "256k")) {
      spark.conf().set(Settings.BATCH_BYTES, batchBytes);
      for (String query :
          List.of(
              "* FROM %s",
              "s.inner.v, s.name, s IS NULL FROM %s WHERE id BETWEEN 100 AND 130 OR id > 650",
              "array_max(transform(s.v, x -> x + 1F)) FROM %s")) {
        String sql = "SELECT " + query.formatted("parquet.`" + path + "`");
        Dataset<Row> rows = spark.sql(sql);
        assertThat(TestSpark.lines(rows)).as(sql).isEqualTo(TestSpark.lines(oracle.sql(sql)));
        assertThat(Plans.metric(rows, "Scan", "arraylaneRows")).isGreaterThanOrEqualTo(80);
        assertThat(Plans.names(rows).contains("ArraylaneProject"))
            .isEqualTo(query.startsWith("array_max"));
      }
    }
  }

  /** Spark's vectorized reader shifts the values after each of these NULLs. */
  @Test
  void duckDbsNullArraysAreNeverMisread() throws SQLException {
    String path = TestSpark.newPath() + ".parquet";
    String wide =
        IntStream.range(0, 101).mapToObj(i -> "i AS c" + i).collect(Collectors.joining(", "));
    try (Connection duck = DuckDb.connect()) {
      DuckDb.lines(
          duck,
          """
          COPY (SELECT v, {'v': v} AS s, [v, v] AS m, CASE WHEN i > 0 THEN ['a', 'b']::TEXT[2] END AS words,
              CASE WHEN i > 0 THEN ['a'] END AS tags, %s
            FROM (SELECT i, CASE WHEN i > 0 THEN [i, -i]::FLOAT[2] END AS v FROM range(3) t(i))) TO '%s'
          """
              .formatted(wide, path));
    }
    Dataset<Row> all = spark.read().parquet(path);
    for (Dataset<Row> rows :
        List.of(
            all.select("v"),
            all.select("s.v"),
            all.selectExpr("m[1]"),
            all.drop("words"),
            spark.read().schema("v ARRAY<DOUBLE>").parquet(path),
            spark.read().option("ignoreCorruptFiles", true).parquet(path).select("v"))) {
      assertThat(TestSpark.lines(rows).stream().map(row -> row.split(" \\| ", -1)[0]))
          .containsExactly("NULL", "[1.0, -1.0]", "[2.0, -2.0]");
      assertThat(Plans.metric(rows, "Scan", "arraylaneRows")).isEqualTo(3);
    }
    assertThat(TestSpark.lines(all.select("tags"))).containsExactly("NULL", "[a]", "[a]");
    assertThatThrownBy(
            () ->
                spark
                    .read()
                    .option("ignoreCorruptFiles", true)
                    .parquet(path)
                    .select("words")
                    .collect())
        .hasStackTraceContaining("Column words has NULL fixed-size arrays from DuckDB");
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", false);
    assertThat(TestSpark.lines(all.select("words"))).containsExactly("NULL", "[a, b]", "[a, b]");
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
