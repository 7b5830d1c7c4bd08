package io.arraylane.parquet.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.DuckDb;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/**
 * What our writer stores, as stock Spark and DuckDB read it. The Python suite adds pyarrow and
 * Polars.
 */
public class ParquetWriterTest {
  private static final List<String> TYPES =
      List.of("FLOAT", "DOUBLE", "TINYINT", "SMALLINT", "INT", "BIGINT");
  private static final List<String> CODECS = List.of("snappy", "zstd", "none", "gzip", "lz4_raw");

  private final SparkSession spark = TestSpark.newSession();
  private final SparkSession stock = TestSpark.newStockSession();
  private final Path path = TestSpark.newPath();

  @Test
  void generatedRowsReadBackEqual() throws IOException, SQLException {
    Random random = new Random(1);
    try (Connection duck = DuckDb.connect()) {
      for (int variant = 0; variant < Integer.getInteger("files", 12); variant++) {
        String element =
            "CAST(hash(id, i) %% 100 AS %s)".formatted(TYPES.get(variant % TYPES.size()));
        int oneIn = new int[] {2, 40, 0}[random.nextInt(3)];
        String list =
            oneIn == 0
                ? "transform(sequence(1, 30), i -> coalesce(%s, 0Y))".formatted(element)
                : "if(hash(id) %% %1$d = 0, NULL, transform(slice(sequence(1, 60), 1, abs(hash(id, 0)) %% %2$d), i -> if(hash(i, id) %% %1$d = 0, NULL, %3$s)))"
                    .formatted(oneIn, 2 + random.nextInt(59), element);
        Dataset<Row> rows =
            spark.sql(
                "SELECT %s AS v, id, nullif(string(id %% 5), '1') AS name, array(float(id)) AS w FROM range(0, 900, 1, 1)"
                    .formatted(list));
        spark.conf().set("spark.sql.parquet.writeLegacyFormat", variant % 5 == 4);
        rows.write()
            .mode("overwrite")
            .option("compression", CODECS.get(variant % CODECS.size()))
            .option("parquet.page.size", 64 << random.nextInt(8))
            .option("parquet.block.size", 4096 << random.nextInt(5))
            .option("parquet.enable.dictionary", random.nextBoolean())
            .parquet(path.toString());
        List<String> expected = TestSpark.lines(rows);
        assertThat(TestSpark.lines(stock.read().parquet(path.toString())))
            .as("variant %d", variant)
            .isEqualTo(expected);
        assertThat(TestSpark.lines(spark.read().parquet(path.toString()).where("id > 800")))
            .isEqualTo(expected.subList(801, 900));
        assertThat(DuckDb.lines(duck, "FROM '%s/*.parquet'".formatted(path)))
            .as("variant %d", variant)
            .isEqualTo(expected);
        assertThat(writtenByUs()).containsOnly(true);
      }
    }
  }

  @Test
  void tablesKeepTheirPartitionsBucketsAndStatistics() throws IOException {
    String table = "written_" + Math.abs(path.hashCode() / 2);
    spark.sql(
        "CREATE TABLE %s USING parquet PARTITIONED BY (part) CLUSTERED BY (id) INTO 2 BUCKETS LOCATION '%s' AS SELECT array(float(id)) AS v, id, id %% 3 AS part FROM range(60)"
            .formatted(table, path));
    spark.sql("INSERT OVERWRITE %s PARTITION (part = 1) VALUES (array(7F), 7)".formatted(table));
    assertThat(
            TestSpark.lines(
                spark.sql(
                    "SELECT part, count(*), sum(v[0] - id) FROM %s GROUP BY 1 ORDER BY 1"
                        .formatted(table))))
        .containsExactly("0 | 20 | 0.0", "1 | 1 | 0.0", "2 | 20 | 0.0");
    assertThat(TestSpark.lines(spark.table(table).where("id = 33")))
        .containsExactly("[33.0] | 33 | 0");
    assertThat(writtenByUs()).containsOnly(true);
    assertThat(groups())
        .allMatch(group -> group.getColumns().get(1).getStatistics().hasNonNullValue());
  }

  @Test
  void anOptionThatWeDoNotKnowIsFollowedBySpark() throws IOException {
    spark
        .sql("SELECT array(1F) AS v, 1 AS id")
        .write()
        .option("parquet.bloom.filter.enabled#id", true)
        .option("parquet.enable.dictionary", false)
        .parquet(path.toString());
    assertThat(groups().get(0).getColumns().get(1).getBloomFilterOffset()).isPositive();
    assertThat(writtenByUs()).containsOnly(false);
  }

  @Test
  void aFailedTaskLeavesNothingVisible() throws IOException {
    Dataset<Row> failing =
        spark.sql("SELECT array(float(1 / (id - 9000))) AS v FROM range(0, 10000, 1, 1)");
    assertThatThrownBy(
            () -> failing.write().option("parquet.block.size", 4096).parquet(path.toString()))
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(groups()).isEmpty();
  }

  /** Only Spark's writer gives a list's column statistics. */
  private List<Boolean> writtenByUs() throws IOException {
    return groups().stream()
        .map(group -> group.getColumns().get(0).getStatistics().isEmpty())
        .toList();
  }

  private List<BlockMetaData> groups() throws IOException {
    List<BlockMetaData> groups = new ArrayList<>();
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".parquet")).toList()) {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
          groups.addAll(reader.getRowGroups());
        }
      }
    }
    return groups;
  }
}
