package io.arraylane.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.testing.DuckDb;
import io.arraylane.testing.Plans;
import io.arraylane.testing.SizedFiles;
import io.arraylane.testing.TestSpark;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.ArrowSizes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes in files that have no catalog. */
class StorageTest {
  private static final String TYPE =
      "struct<id:bigint,v:float[2],deep:map<int,struct<m:int[1][2],l:array<string[1]>>>>";

  private final SparkSession spark = TestSpark.newSession();
  private final String path = TestSpark.newPath().toString();
  private final Dataset<Row> rows =
      spark.sql(
          "SELECT id, if(id = 1, NULL, array(id, NULL))::FLOAT[2] AS v, map(1, named_struct('m', array(array(1), NULL)::INT[1][2], 'l', array(array_value('a,\"NULL\"')))) AS deep FROM range(0, 3, 1, 1)");

  @Test
  void parquetKeepsSizesAtAnyDepthAndOthersReadIt() throws SQLException {
    rows.write().parquet(path);
    Dataset<Row> read = spark.read().parquet(path);
    assertThat(describe(read)).isEqualTo(TYPE);
    assertThat(read.schema().apply("v").metadata().getLong("arrow.fixed-size-list.size"))
        .isEqualTo(2);
    assertThat(TestSpark.lines(read)).isEqualTo(TestSpark.lines(rows));
    assertThat(TestSpark.lines(read.selectExpr("deep[1].m[0][0]").limit(1))).containsExactly("1");
    try (Connection duck = DuckDb.connect()) {
      assertThat(DuckDb.lines(duck, "SELECT id, v FROM '%s/*.parquet'".formatted(path)))
          .isEqualTo(TestSpark.lines(rows.select("id", "v")));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "json", "csv"})
  void otherFormatsRoundTripGivenASchemaOrACast(String format) {
    Dataset<Row> written =
        format.equals("json") ? rows.selectExpr("id", "v", "deep[1] AS deep") : rows;
    written.write().format(format).option("header", true).save(path);
    Dataset<Row> read =
        spark
            .read()
            .format(format)
            .option("header", true)
            .schema(Arraylane.schema(written.schema()))
            .load(path);
    assertThat(describe(read)).isEqualTo(describe(written));
    assertThat(TestSpark.lines(read)).isEqualTo(TestSpark.lines(written));
    Dataset<Row> cast =
        spark.read().format(format).option("header", true).load(path).selectExpr("v::FLOAT[2]");
    assertThat(TestSpark.lines(cast)).isEqualTo(TestSpark.lines(rows.select("v")));
    spark.sql(
        "CREATE TEMP VIEW declared (id BIGINT, v FLOAT[2]) USING %s OPTIONS (path '%s', header true)"
            .formatted(format, path));
    assertThat(TestSpark.lines(spark.sql("SELECT typeof(v), v FROM declared LIMIT 1")))
        .containsExactly("float[2] | [0.0, NULL]");
  }

  @Test
  void aWrongRowFromAnotherWriterIsReadCopiedAndNeverMisread() {
    rows.select("id", "v").write().parquet(path);
    StructType claimed = spark.read().parquet(path).schema();
    SparkSession stock = TestSpark.newStockSession();
    stock
        .createDataFrame(List.of(RowFactory.create(9L, new float[] {1, 2, 3})), claimed)
        .write()
        .mode("append")
        .parquet(path);

    Dataset<Row> mixed = spark.read().parquet(path);
    assertThat(describe(mixed)).contains("v:float[2]");
    assertThat(
            TestSpark.lines(mixed.where("id = 9").selectExpr("v", "size(v)", "length(v)", "v[2]")))
        .containsExactly("[1.0, 2.0, 3.0] | 3 | 3 | 3.0");
    assertThatThrownBy(() -> mixed.selectExpr("v::FLOAT[2]").collect())
        .hasMessageContaining("expected size 2, but found size 3");
    mixed.createOrReplaceTempView("mixed");
    spark.sql("CREATE TEMP VIEW again AS SELECT * FROM mixed");
    assertThat(TestSpark.lines(TestSpark.parquetCopy(spark.table("again"))))
        .containsExactlyInAnyOrderElementsOf(TestSpark.lines(mixed));
  }

  @Test
  void aStreamStoresSizes() throws Exception {
    String source = TestSpark.newPath().toString();
    spark.range(3).write().parquet(source);
    spark
        .readStream()
        .schema("id BIGINT")
        .parquet(source)
        .selectExpr("array_value(id, id) AS v")
        .writeStream()
        .option("checkpointLocation", TestSpark.newPath().toString())
        .trigger(Trigger.AvailableNow())
        .start(path)
        .awaitTermination();
    assertThat(describe(spark.read().parquet(path))).isEqualTo("struct<v:bigint[2]>");
  }

  @Test
  void aSourceThatSparkCallsDirectlyStillGetsItsRows() {
    String url = "jdbc:derby:memory:sink;create=true";
    System.setProperty("derby.stream.error.file", TestSpark.newPath().toString());
    rows.selectExpr("array_length(v) AS n")
        .union(spark.sql("SELECT 7"))
        .write()
        .jdbc(url, "sizes", new Properties());
    assertThat(TestSpark.lines(spark.read().jdbc(url, "sizes", new Properties())))
        .containsExactlyInAnyOrder("2", "NULL", "2", "7");
  }

  @Test
  void aUnionOfSizesLeavesNoStaleKey() {
    Dataset<Row> pairs = TestSpark.parquetCopy(rows.select("v"));
    assertThat(describe(TestSpark.parquetCopy(pairs.union(pairs)))).isEqualTo("struct<v:float[2]>");
    assertThat(describe(TestSpark.parquetCopy(pairs.union(spark.sql("SELECT array_value(1F)")))))
        .isEqualTo("struct<v:array<float>>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv"})
  void anAppendOfAWrongRowLeavesTheTableAsItWas(String format) {
    rows.select("v").write().format(format).saveAsTable("appended");
    try {
      Dataset<Row> wrong =
          spark.sql("SELECT array_repeat(1F, if(id = 99, 3, 2)) AS v FROM range(100)");
      Dataset<Row> offered = format.equals("csv") ? wrong.selectExpr("string(v) AS v") : wrong;
      assertThatThrownBy(
              () -> offered.write().format(format).mode("append").saveAsTable("appended"))
          .hasMessageContainingAll("column `v`", "expected size 2, but found size 3");
      assertThatThrownBy(() -> wrong.write().insertInto("appended"))
          .hasMessageContaining("column `v`");
      rows.select("v").write().format(format).mode("append").saveAsTable("appended");
      assertThat(spark.table("appended").count()).isEqualTo(6);
    } finally {
      spark.sql("DROP TABLE appended");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          array<int>[3] # {"arrow.fixed-size-list.size": 3}
          array<int[4]> # {"arraylane.nested-sizes": "4"}
          array<array<int>> # {"arrow.fixed-size-list.size": "3", "arraylane.nested-sizes": 4}
          array<array<int>> # {"arrow.fixed-size-list.size": -1, "arraylane.nested-sizes": "4,4"}
          array<array<int>> # {"arrow.fixed-size-list.size": 100001, "arraylane.nested-sizes": "x"}
          array<array<int>> # {"arrow.fixed-size-list.size": 100000, "arraylane.nested-sizes": "100000"}
          """)
  void keysAreTakenUnlessMalformedOrAbsurd(String type, String metadata) {
    TestSpark.newStockSession()
        .sql("SELECT array(array(1)) AS v")
        .withMetadata("v", Metadata.fromJson(metadata))
        .write()
        .parquet(path);
    assertThat(describe(spark.read().parquet(path))).isEqualTo("struct<v:" + type + ">");
  }

  @Test
  void theArrowFooterGivesSizesUnlessMalformed() {
    Field item = Field.nullable("item", new ArrowType.Int(32, true));
    Field pair =
        new Field("item", FieldType.nullable(new ArrowType.FixedSizeList(2)), List.of(item));
    byte[] message =
        new Schema(List.of(new Field("v", FieldType.nullable(new ArrowType.List()), List.of(pair))))
            .serializeAsMessage();
    assertThat(typeWithFooter(Base64.getEncoder().encodeToString(message)))
        .isEqualTo("struct<v:array<int[2]>>");
    assertThat(typeWithFooter("not base64")).isEqualTo("struct<v:array<array<int>>>");
    StructType plain = StructType.fromDDL("v ARRAY<ARRAY<INT>>");
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] damaged = message.clone();
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      assertThat(
              Sizes.erase(ArrowSizes.restore(plain, Base64.getEncoder().encodeToString(damaged))))
          .isEqualTo(plain);
    }
  }

  @Test
  void pyarrowsSizeIsFound() {
    assertThat(
            describe(
                spark
                    .read()
                    .parquet(TestSpark.outsideData("parquet/writers/pa.parquet").toString())))
        .contains("float[16]");
  }

  @Test
  void aSortThatSpillsKeepsArrays() {
    spark.conf().set("spark.sql.windowExec.buffer.in.memory.threshold", 1);
    spark.conf().set("spark.sql.windowExec.buffer.spill.threshold", 50);
    spark.conf().set("spark.sql.objectHashAggregate.sortBased.fallbackThreshold", 2);
    Dataset<Row> totals =
        spark.sql(
            "SELECT sum(s) FROM (SELECT sum(m) AS s FROM (SELECT id, max(v) OVER (PARTITION BY id % 2) AS m FROM (SELECT id, array_value(id, 1) AS v FROM range(400))) GROUP BY id % 20)");
    assertThat(TestSpark.lines(totals)).containsExactly("[159400.0, 400.0]");
    assertThat(Plans.metric(totals, "Window", "spillSize")).isPositive();
    assertThat(Plans.metric(totals, "ObjectHashAggregate", "numTasksFallBacked")).isPositive();
  }

  private String typeWithFooter(String entry) {
    String file = TestSpark.newPath() + ".parquet";
    SizedFiles.write(file, "[[1, 2]]", Map.of(ArrowSizes.FOOTER_KEY, entry));
    return describe(spark.read().parquet(file));
  }

  private static String describe(Dataset<Row> rows) {
    return SizedFiles.typeOf(rows);
  }
}
