package io.arraylane.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.config.Settings;
import io.arraylane.testing.OpenFiles;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What Spark's file scan does around our reader keeps working. */
class ParquetScanTest {
  private final SparkSession spark = TestSpark.newSession();
  private final String path = TestSpark.newPath().toString();

  private Dataset<Row> rows(int count) {
    return spark.sql(
        "SELECT id, id %% 4 AS part, array(float(id), float(sin(id))) AS v FROM range(0, %d, 1, 1)"
            .formatted(count));
  }

  @Test
  void partitionsArePrunedStaticallyAndDynamically() {
    rows(400).write().partitionBy("part").parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("t");
    TestSpark.parquetCopy(spark.sql("SELECT id AS part, id * 10 AS tag FROM range(4)"))
        .createOrReplaceTempView("parts");
    for (String sql :
        List.of(
            "SELECT sum(v[0]) FROM t WHERE part = 1",
            "SELECT sum(array_max(list_transform(v, x -> x))) FROM t JOIN parts USING (part) WHERE tag = 10")) {
      Dataset<Row> sum = spark.sql(sql);
      assertThat(TestSpark.lines(sum)).containsExactly("19900.0");
      assertThat(Plans.metric(sum, "Scan", "numOutputRows")).as(sql).isLessThan(110);
      assertThat(Plans.text(sum)).contains("lists by Arraylane");
    }
  }

  @Test
  void metadataColumnsLineUp() {
    rows(5000).write().parquet(path);
    spark.conf().set(Settings.BATCH_BYTES, "1k");
    Dataset<Row> aligned =
        spark
            .read()
            .parquet(path)
            .where(
                "v[0] = _metadata.row_index AND endswith(input_file_name(), _metadata.file_name)")
            .selectExpr("count(*)");
    assertThat(TestSpark.lines(aligned)).containsExactly("5000");
    assertThat(Plans.metric(aligned, "Scan", "arraylaneRows")).isEqualTo(5000);
  }

  @Test
  void listsAloneAreReadWithoutSparksReader() {
    rows(20_000).write().option("parquet.block.size", 16_000).parquet(path);
    spark.conf().set("spark.sql.files.maxPartitionBytes", "100k");
    // Spark's reader would end a batch after every ten rows.
    spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", "10");
    Dataset<Row> lists = spark.read().parquet(path).select("v");
    assertThat(TestSpark.lines(lists)).isEqualTo(TestSpark.lines(rows(20_000).select("v")));
    assertThat(lists.rdd().getNumPartitions()).isGreaterThan(1);
    assertThat(Plans.metric(lists, "ColumnarToRow", "numInputBatches")).isBetween(5L, 200L);
  }

  @Test
  void whatWeCannotReadGoesToSpark() {
    rows(3).write().parquet(path);
    Dataset<Row> widened = spark.read().schema("V ARRAY<DOUBLE>").parquet(path).selectExpr("v[0]");
    assertThat(TestSpark.lines(widened)).containsExactly("0.0", "1.0", "2.0");
    assertThat(Plans.metric(widened, "Scan", "arraylaneRows")).isEqualTo(3);
    Dataset<Row> missing =
        spark.read().schema("id BIGINT, w ARRAY<FLOAT>").parquet(path).selectExpr("array_norm(w)");
    assertThat(TestSpark.lines(missing)).containsExactly("NULL", "NULL", "NULL");
    assertThat(Plans.metric(missing, "Scan", "arraylaneFilesLeftToSpark")).isEqualTo(1);
    Dataset<Row> otherCase = spark.read().schema("V ARRAY<FLOAT>").parquet(path).selectExpr("v[0]");
    assertThat(TestSpark.lines(otherCase)).containsExactly("0.0", "1.0", "2.0");
    assertThat(Plans.metric(otherCase, "Scan", "arraylaneRows")).isEqualTo(3);
  }

  @Test
  void aStructWithADefaultIsRead() {
    spark.sql(
        "CREATE TABLE defaulted (s STRUCT<a: INT, v: ARRAY<FLOAT>> DEFAULT named_struct('a', 1, 'v', array(2F))) USING parquet");
    spark.sql("INSERT INTO defaulted VALUES (DEFAULT)");
    Dataset<Row> rows = spark.table("defaulted");
    assertThat(TestSpark.lines(rows)).containsExactly("{1, [2.0]}");
    assertThat(Plans.metric(rows, "Scan", "arraylaneRows")).isEqualTo(1);
    spark.sql("DROP TABLE defaulted");
  }

  /** Before 4.3, Spark's vectorized reader refuses the encoding, also in the other columns. */
  @Test
  void byteStreamSplitIsReadInEveryColumn() throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            """
            message m {
              required int64 id;
              optional double score;
              required group v (LIST) { repeated group list { required fixed_len_byte_array(2) element (FLOAT16); } }
            }
            """);
    Path file = Files.createDirectories(Path.of(path, "part=7")).resolve("split.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withDictionaryEncoding(false)
            .withByteStreamSplitEncoding(true)
            .withRowGroupSize(4000L)
            .withPageRowCountLimit(50)
            .build()) {
      for (long id = 0; id < 1000; id++) {
        Group row = new SimpleGroup(schema).append("id", id).append("score", id / 2.0);
        // From 1024 to 2048, the FLOAT16s are the integers.
        long bits = 0x6400 + id;
        byte[] half = {(byte) bits, (byte) (bits >> 8)};
        row.addGroup("v").addGroup("list").append("element", Binary.fromConstantByteArray(half));
        writer.write(row);
      }
    }
    for (boolean ignoresCorruptFiles : List.of(false, true)) {
      Dataset<Row> table =
          spark.read().option("ignoreCorruptFiles", ignoresCorruptFiles).parquet(path);
      assertThat(TestSpark.lines(table))
          .containsExactlyElementsOf(
              IntStream.range(0, 1000)
                  .mapToObj(id -> "%d | %s | [%d.0] | 7".formatted(id, id / 2.0, 1024 + id))
                  .toList());
      assertThat(Plans.metric(table, "Scan", "arraylaneRows")).isEqualTo(1000);
      assertThat(TestSpark.lines(table.where("id IN (60, 999)").select("v")))
          .containsExactly("[1084.0]", "[2023.0]");
      assertThat(TestSpark.lines(table.selectExpr("sum(score)", "max(part)")))
          .containsExactly("249750.0 | 7");
    }
  }

  /** Encrypts whole files with one key. */
  public static final class OneKey
      implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
    private static final byte[] KEY = "sixteen bytes...".getBytes(StandardCharsets.US_ASCII);

    @Override
    public FileEncryptionProperties getFileEncryptionProperties(
        Configuration conf, org.apache.hadoop.fs.Path file, WriteSupport.WriteContext context) {
      return FileEncryptionProperties.builder(KEY).build();
    }

    @Override
    public FileDecryptionProperties getFileDecryptionProperties(
        Configuration conf, org.apache.hadoop.fs.Path file) {
      return FileDecryptionProperties.builder().withFooterKey(KEY).build();
    }
  }

  @Test
  void anEncryptedFileGoesToSpark() {
    spark.conf().set("parquet.crypto.factory.class", OneKey.class.getName());
    rows(3).write().parquet(path);
    Dataset<Row> firsts = spark.read().parquet(path).selectExpr("v[0]");
    assertThat(TestSpark.lines(firsts)).containsExactly("0.0", "1.0", "2.0");
    assertThat(Plans.metric(firsts, "Scan", "arraylaneFilesLeftToSpark")).isEqualTo(1);
  }

  @Test
  void checksumsAndCorruptFilesBehaveAsInSpark() throws IOException {
    rows(60_000)
        .select("v")
        .write()
        .option("compression", "none")
        .option("parquet.enable.dictionary", false)
        .parquet(path);
    Path file = parquetFile();
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
    SparkSession stock = TestSpark.newStockSession();
    for (SparkSession session : List.of(stock, spark)) {
      assertThatThrownBy(() -> session.read().parquet(path).collect())
          .hasMessageContaining("FAILED_READ_FILE")
          .hasRootCauseInstanceOf(ChecksumException.class);
    }
    Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
    for (SparkSession session : List.of(stock, spark)) {
      assertThat(session.read().parquet(path).collectAsList()).hasSize(60_000);
      Dataset<Row> verified =
          session.read().option("parquet.page.verify-checksum.enabled", true).parquet(path);
      assertThatThrownBy(verified::collect)
          .hasMessageContaining(file.getFileName().toString())
          .hasStackTraceContaining("CRC checksum verification failed");
    }
    Map<String, String> lenient =
        Map.of("parquet.page.verify-checksum.enabled", "true", "ignoreCorruptFiles", "true");
    assertThat(spark.read().options(lenient).parquet(path).collectAsList())
        .isEqualTo(stock.read().options(lenient).parquet(path).collectAsList());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void noFileStaysOpen() throws IOException {
    rows(50_000).write().parquet(path);
    Dataset<Row> table = spark.read().parquet(path);
    Dataset<Row> first = table.limit(1);
    assertThat(first.collectAsList()).hasSize(1);
    assertThat(Plans.metric(first, "Scan", "arraylaneRows")).isBetween(1L, 10_000L);
    assertThatThrownBy(() -> table.selectExpr("array_norm(v::FLOAT[3])").collect())
        .hasMessageContaining("expected size 3");
    assertThat(OpenFiles.under(Path.of(path))).isEmpty();
  }

  @Test
  void aStreamKeepsItsStateAcrossARestart() throws Exception {
    Dataset<Row> batch = rows(8).selectExpr("array_value(part % 2, 0) AS key", "v::FLOAT[2]");
    String checkpoint = TestSpark.newPath().toString();
    for (int run = 1; run <= 2; run++) {
      batch.write().mode("append").parquet(path);
      SparkSession session = TestSpark.newSession();
      StreamingQuery query =
          session
              .readStream()
              .schema(session.read().parquet(path).schema())
              .parquet(path)
              .where("array_norm(v) >= 0")
              .groupBy("key")
              .agg(
                  org.apache.spark.sql.functions.expr("sum(v)[0]"),
                  org.apache.spark.sql.functions.expr("typeof(max(v))"))
              .writeStream()
              .outputMode("complete")
              .format("memory")
              .queryName("totals")
              .option("checkpointLocation", checkpoint)
              .trigger(Trigger.AvailableNow())
              .start();
      query.awaitTermination();
      assertThat(TestSpark.lines(session.table("totals")))
          .containsExactlyInAnyOrder(
              "[0, 0] | %s | float[2]".formatted(12.0 * run),
              "[1, 0] | %s | float[2]".formatted(16.0 * run));
      assertThat(
              Arrays.stream(query.recentProgress())
                  .mapToLong(progress -> progress.numInputRows())
                  .sum())
          .isEqualTo(8);
    }
  }

  private Path parquetFile() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(path))) {
      return files.filter(each -> each.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
  }
}
