package io.arraylane.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Arrays in the cells of CSV and JSON files that other programs wrote. */
public class TextFilesTest {
  private static final DataType PAIR = Arraylane.fixedArrayType(DataTypes.FloatType, 2);
  private static final StructType SCHEMA =
      Arraylane.schema(new StructType().add("id", DataTypes.IntegerType).add("v", PAIR));

  private final SparkSession spark = TestSpark.newSession();

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void aBadCellObeysTheMode(String format) throws IOException {
    List<String> lines = lines(format, "[1. 2.]", "[1, 2", "[1, x]", "[1 2 3]", "{3,4}");
    String path = save(lines);
    assertThat(TestSpark.lines(reader(format).load(path)))
        .containsExactly("0 | [1.0, 2.0]", "1 | NULL", "2 | NULL", "3 | NULL", "4 | [3.0, 4.0]");
    assertThat(
            TestSpark.lines(
                reader(format)
                    .option("mode", "DROPMALFORMED")
                    .load(path)
                    .where("id > 0")
                    .selectExpr("array_norm(v)", "typeof(v)")))
        .containsExactly("5.0 | float[2]");
    assertThatThrownBy(() -> reader(format).option("mode", "FAILFAST").load(path).collect())
        .hasStackTraceContaining("MALFORMED_RECORD_IN_PARSING")
        .hasStackTraceContaining("cast to float[2]: expected a comma or ]");
    Dataset<Row> kept =
        reader(format)
            .schema(SCHEMA.add("bad", DataTypes.StringType))
            .option("columnNameOfCorruptRecord", "bad")
            .load(path);
    assertThat(TestSpark.lines(kept.where("v IS NULL").select("bad")))
        .isEqualTo(lines.subList(1, 4));
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void textThatWasCutShortStopsAReaderThatExpectsNoBadRows(String format) throws IOException {
    String path = save(lines(format, "[1. ... 2.]", "[1. 2.]"));
    assertThatThrownBy(() -> reader(format).load(path).collect())
        .hasStackTraceContaining("cut short");
    assertThat(TestSpark.lines(reader(format).option("mode", "DROPMALFORMED").load(path)))
        .containsExactly("1 | [1.0, 2.0]");
  }

  @Test
  void anArrayOverSeveralLinesNeedsMultiLine() throws IOException {
    String path = save(lines("csv", "[1.\n 2.]", "[3. 4.]"));
    assertThatThrownBy(() -> reader("csv").load(path).collect())
        .hasStackTraceContaining("Set the reader's option multiLine to true");
    assertThat(TestSpark.lines(reader("csv").option("multiLine", true).load(path)))
        .containsExactly("0 | [1.0, 2.0]", "1 | [3.0, 4.0]");
  }

  @Test
  void aStreamReadsAlike() throws Exception {
    StreamingQuery query =
        spark
            .readStream()
            .schema(SCHEMA)
            .csv(save(lines("csv", "[3. 4.]", "oops")))
            .selectExpr("v", "array_norm(v)")
            .writeStream()
            .format("memory")
            .queryName("streamed")
            .start();
    try {
      query.processAllAvailable();
    } finally {
      query.stop();
    }
    assertThat(TestSpark.lines(spark.table("streamed")))
        .containsExactly("[3.0, 4.0] | 5.0", "NULL | NULL");
  }

  @Test
  void aTableHasDefaultsAndIsNotOverwrittenFromItself() throws IOException {
    spark.sql(
        "CREATE TABLE cells (`row id` INT, v INT[1], w INT[2] DEFAULT '[3, 4]') USING csv LOCATION '%s'"
            .formatted(save(List.of("1,[2]"))));
    try {

      assertThatThrownBy(
              () ->
                  spark.table("cells").write().format("csv").mode("overwrite").saveAsTable("cells"))
          .hasMessageContaining("UNSUPPORTED_OVERWRITE");
      assertThat(
              TestSpark.lines(
                  spark.sql("SELECT v, w FROM cells WHERE `row id` = 1 AND V = array(2)")))
          .containsExactly("[2] | [3, 4]");
    } finally {
      spark.sql("DROP TABLE cells");
    }
  }

  private DataFrameReader reader(String format) {
    return spark.read().format(format).schema(SCHEMA);
  }

  private static List<String> lines(String format, String... cells) {
    return IntStream.range(0, cells.length)
        .mapToObj(
            i ->
                format.equals("csv")
                    ? "%d,\"%s\"".formatted(i, cells[i])
                    : "{\"id\": %d, \"v\": \"%s\"}".formatted(i, cells[i]))
        .toList();
  }

  private static String save(List<String> lines) throws IOException {
    Path folder = TestSpark.newFolder();
    Files.write(folder.resolve("data"), lines);
    return folder.toString();
  }
}
