package io.arraylane.parquet.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each column of an ordinary table takes at most 1.1 times the bytes that Spark gives it. */
class WrittenBytesTest {
  // An eighth of the defaults, so that small tables have several pages and can fill a dictionary.
  private static final int PAGE_BYTES = Integer.getInteger("pageBytes", 128 << 10);

  /** Elements, of a row {@code id}, an index {@code i} and a random number {@code r}. */
  private static final List<String> ELEMENTS =
      List.of(
          "float(r % 5) /* ratings */",
          "float(int(r % 50 = 0)) /* multi-hot flags */",
          "r % 2000 / 100D /* prices */",
          "float((r % 1024 + 1024) / shiftleft(1024, int(r div 1024 % 8))) /* float16 values */",
          "float(r / 1e9) /* an embedding */",
          "if(r % 10 = 0, r / 1e9, 0D) /* sparse */",
          "float(hash(id div 20, i) / 1e9) /* repeated rows */",
          "float(r % (1 + id * id)) /* ever more distinct values */",
          "if(r % 7 = 0, NULL, float(r % 3)) /* NULL elements */",
          "int(r % 30000) /* tokens */",
          "tinyint(r % 100)",
          "id * 1000 + i");

  private final SparkSession spark = TestSpark.newSession();
  private final SparkSession stock = TestSpark.newStockSession();

  @ParameterizedTest
  @CsvSource({
    "snappy, 384, 384",
    "zstd, 384, 384",
    "snappy, 3, 'hash(id) % 4'",
    "none, 20, 'if(hash(id) % 3 = 0, NULL, 20)'",
    "gzip, 20, 'hash(id) % 40'",
    "snappy, 4096, 4096"
  })
  void noColumnIsLargerThanSparks(String codec, int meanLength, String length) throws IOException {
    String[] columns = new String[ELEMENTS.size()];
    for (int c = 0; c < columns.length; c++) {
      columns[c] = "transform(random, (r, i) -> %s) AS c%d".formatted(ELEMENTS.get(c), c);
    }
    // Three pages of floats.
    int rows = 3 * PAGE_BYTES / Float.BYTES / meanLength;
    String random =
        "transform(array_repeat(0, abs(%s)), (x, i) -> abs(bigint(hash(id, i)))) AS random";
    Path source =
        write(
            spark
                .range(0, rows, 1, 1)
                .selectExpr("id", random.formatted(length))
                .selectExpr(columns),
            "none");

    Path copy = write(spark.read().parquet(source.toString()), codec);
    Path sparksCopy = write(stock.read().parquet(source.toString()), codec);
    List<ColumnChunkMetaData> ours = chunks(copy);
    List<ColumnChunkMetaData> sparks = chunks(sparksCopy);
    for (int c = 0; c < columns.length; c++) {
      assertThat(ours.get(c).getStatistics().isEmpty()).as("written by us").isTrue();
      assertThat((double) ours.get(c).getTotalSize() / sparks.get(c).getTotalSize())
          .as(ELEMENTS.get(c))
          .isLessThanOrEqualTo(1.1);
    }
    assertThat(Files.size(copy)).isLessThanOrEqualTo((long) (1.1 * Files.size(sparksCopy)));
  }

  @Test
  void valuesSurviveADictionaryThatFillsUp() throws IOException {
    Dataset<Row> rows =
        spark
            .range(0, 1500, 1, 1)
            .selectExpr(
                "transform(sequence(1, 64), i -> if(id < 600, i % 3 * -0F, float(hash(id, i)))) AS v");
    Path file = write(rows, "snappy");
    assertThat(chunks(file).get(0).getEncodingStats().getDataEncodings())
        .hasSize(2)
        .contains(Encoding.PLAIN);
    assertThat(stock.read().parquet(file.toString()).collectAsList())
        .isEqualTo(rows.collectAsList());
  }

  @Test
  void embeddingsAreWrittenInSmallPlainPages() throws IOException {
    Path folder = TestSpark.newPath();
    spark
        .range(0, 1400, 1, 1)
        .selectExpr("list_transform(sequence(1, 384), i -> float(hash(id, i) / 1e9)) AS v")
        .write()
        .parquet(folder.toString());
    ColumnChunkMetaData chunk = chunks(onlyFile(folder)).get(0);
    assertThat(chunk.getEncodingStats().getDataEncodings()).isEqualTo(Set.of(Encoding.PLAIN));
    // The first page has 0.9 MB, and the other 1.15 MB take pages of 128 KB.
    assertThat(chunk.getEncodingStats().getNumDataPagesEncodedAs(Encoding.PLAIN)).isEqualTo(11);
  }

  private static Path write(Dataset<Row> rows, String codec) throws IOException {
    Path folder = TestSpark.newPath();
    rows.coalesce(1)
        .write()
        .option("compression", codec)
        .option("parquet.page.size", PAGE_BYTES)
        .option("parquet.dictionary.page.size", PAGE_BYTES)
        .parquet(folder.toString());
    return onlyFile(folder);
  }

  private static Path onlyFile(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(each -> each.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
  }

  private static List<ColumnChunkMetaData> chunks(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      assertThat(reader.getRowGroups()).hasSize(1);
      return reader.getRowGroups().get(0).getColumns();
    }
  }
}
