package io.arraylane.analysis.size;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.interop.Errors;
import io.arraylane.testing.SizedFiles;
import io.arraylane.testing.SizedFiles.Writer;
import io.arraylane.testing.TestSpark;
import io.arraylane.type.stored.ArrowSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A size in a file's metadata shows in {@code typeof}, and binds nothing. */
class SizeHintsTest {
  private static final SparkSession SPARK = TestSpark.newSession();
  private static final SparkSession STOCK = TestSpark.newStockSession();

  @BeforeEach
  void activate() {
    SparkSession.setActiveSession(SPARK);
  }

  @AfterEach
  void dropTables() {
    SPARK.sql("DROP TABLE IF EXISTS made");
  }

  @ParameterizedTest
  @EnumSource
  void aFalseHintGivesTheRightValues(Writer writer) {
    readMixed(SPARK, writer);
    assertThat(
            lines(
                "SELECT typeof(v), length(v), array_norm(v), list_transform(v, x -> x + 1F), list_transform(v, x -> string(x)), array_distance(v, v) FROM mixed ORDER BY p"))
        .containsExactly(
            "float[3] | 3 | 3.0 | [2.0, 3.0, 3.0] | [1.0, 2.0, 2.0] | 0.0",
            "float[3] | 2 | 5.0 | [4.0, 5.0] | [3.0, 4.0] | 0.0");
    assertThat(lines("SELECT avg(v), sum(v) FROM mixed GROUP BY p ORDER BY p"))
        .containsExactly("[1.0, 2.0, 2.0] | [1.0, 2.0, 2.0]", "[3.0, 4.0] | [3.0, 4.0]");
    assertThat(
            lines(
                "SELECT array_distance(v, array_value(0F, 0F)), array_normalize(v), v::FLOAT[2] FROM mixed WHERE p = 2"))
        .containsExactly("5.0 | [0.6, 0.8] | [3.0, 4.0]");
    assertThatThrownBy(() -> lines("SELECT avg(v) FROM mixed"))
        .hasMessageContaining("avg: a group has lists of sizes 2 and 3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT typeof(w) FROM (SELECT coalesce(v, v) AS w FROM mixed) # float[3]
          SELECT typeof(array_normalize(v)), typeof(list_transform(v, x -> x > 0)) FROM mixed # float[3] | boolean[3]
          SELECT typeof(slice(v, 1, 1)), typeof(v || v), typeof(v::ARRAY<INT>) FROM mixed # array<float> | array<float> | array<int>
          SELECT typeof(array_value(v, v)), typeof(array(struct(v)).v), typeof(map(1, v)[1]) FROM mixed # float[3][2] | array<float[3]> | float[3]
          SELECT typeof(avg(v)), length(avg(v)), typeof(first(v)) FROM mixed WHERE p = 2 # float[3] | 2 | float[3]
          SELECT typeof(lag(v) OVER (ORDER BY p)) FROM mixed # float[3]
          SELECT typeof(e) FROM mixed LATERAL VIEW explode(array(v)) AS e # float[3]
          SELECT typeof(v) FROM mixed GROUP BY ROLLUP (v) # float[3]
          SELECT typeof(v) FROM (SELECT v FROM mixed UNION SELECT v FROM mixed) # float[3]
          SELECT typeof(v) FROM (SELECT v FROM mixed UNION SELECT array(1F)) # array<float>
          SELECT typeof(w) FROM viewed # float[3]
          WITH c AS (SELECT v FROM mixed) SELECT typeof(v), (SELECT min(length(v)) FROM c) FROM c # float[3] | 2
          SELECT typeof((SELECT max(v) FROM mixed)) # float[3]
          SELECT p FROM mixed m WHERE EXISTS (SELECT 1 FROM range(3) WHERE id = length(m.v)) # 2
          SELECT transform(array(v), row -> length(row)) FROM mixed WHERE p = 2 # [2]
          SELECT length(v) FROM mixed GROUP BY length(v) HAVING length(v) < 3 # 2
          SELECT p FROM mixed ORDER BY length(v) # 2
          """)
  void aHintGoesWhereADeclaredSizeWould(String query, String first) {
    readMixed(SPARK, Writer.ARROW);
    SPARK.sql("CREATE OR REPLACE TEMP VIEW viewed (w) AS SELECT v FROM mixed");
    assertThat(lines(query + " LIMIT 1")).containsExactly(first);
  }

  @ParameterizedTest
  @EnumSource
  void queriesOfNothingOfOursAreSparks(Writer writer) {
    String folder = SizedFiles.mixed(writer);
    StructType plain = StructType.fromDDL("v ARRAY<FLOAT>, p INT");
    StructType inferred = STOCK.read().parquet(folder).schema();
    List<Function<SparkSession, Dataset<Row>>> queries =
        List.of(
            spark -> spark.table("mixed"),
            spark -> spark.read().schema(plain).parquet(folder),
            spark -> spark.read().schema(inferred).parquet(folder),
            spark -> spark.sql("SELECT map(v, 1)[array(3, 4)] FROM mixed"),
            spark -> {
              Dataset<Row> rows = spark.table("mixed");
              return rows.select(
                  rows.col("v").cast(rows.schema().apply("v").dataType().simpleString()));
            },
            spark -> spark.sql("SELECT string(p), v FROM mixed").transpose(),
            spark -> {
              spark.sql(
                  "CREATE OR REPLACE TEMP FUNCTION pick(n INT) RETURN SELECT max(v) FROM mixed WHERE p = n");
              return spark.sql("SELECT pick(2)");
            },
            spark -> {
              spark.conf().set("spark.sql.scripting.enabled", true);
              return spark.sql(
                  "BEGIN DECLARE n INT DEFAULT 0; FOR r AS SELECT v FROM mixed DO SET n = n + size(r.v); END FOR; SELECT n; END");
            },
            spark -> spark.sql("DESCRIBE mixed"),
            spark -> TestSpark.parquetCopy(spark.table("mixed")));
    readMixed(SPARK, writer);
    readMixed(STOCK, writer);
    for (Function<SparkSession, Dataset<Row>> query : queries) {
      Dataset<Row> expected = query.apply(STOCK);
      Dataset<Row> found = query.apply(SPARK);
      assertThat(found.schema()).isEqualTo(expected.schema());
      assertThat(TestSpark.lines(found))
          .containsExactlyInAnyOrderElementsOf(TestSpark.lines(expected));
    }
  }

  /** MLlib's CountVectorizer, for one, demands an equal type. */
  @Test
  void aFixedSizeListOfStringsIsSparksOwnType() {
    String file = TestSpark.newPath() + ".parquet";
    SizedFiles.write(file, "['a', 'b']", Map.of(ArrowSizes.FOOTER_KEY, SizedFiles.arrowEntry(2)));
    Dataset<Row> words = SPARK.read().parquet(file);
    assertThat(words.schema().apply("v").dataType())
        .isEqualTo(new ArrayType(DataTypes.StringType, true));
    assertThat(SizedFiles.typeOf(words)).isEqualTo("struct<v:string[2]>");
  }

  @Test
  void anInnerLengthIsTheRowsOwn() {
    String file = TestSpark.newPath() + ".parquet";
    SizedFiles.write(
        file, "[[1, 2], NULL]", Map.of(ArrowSizes.FOOTER_KEY, SizedFiles.arrowEntry(2, 3)));
    assertThat(
            lines(
                "SELECT typeof(v), array_length(v, 2), length(v[0]) FROM parquet.`%s`"
                    .formatted(file)))
        .containsExactly("int[3][2] | 2 | 2");
  }

  @Test
  void arrowsFooterBeatsAStaleKey() {
    String file = TestSpark.newPath() + ".parquet";
    SizedFiles.write(
        file,
        "[1, 2, 2]::FLOAT[]",
        Map.of(
            SizedFiles.SPARK_KEY,
            SizedFiles.firstFormatEntry(2),
            ArrowSizes.FOOTER_KEY,
            SizedFiles.arrowEntry(3)));
    assertThat(lines("SELECT typeof(v), array_norm(v) FROM parquet.`%s`".formatted(file)))
        .containsExactly("float[3] | 3.0");
  }

  @ParameterizedTest
  @EnumSource
  void aGivenSchemaWins(Writer writer) {
    String pairs = SizedFiles.mixed(writer) + "/p=2";
    assertThat(SizedFiles.typeOf(SPARK.read().schema("v ARRAY<FLOAT>").parquet(pairs)))
        .isEqualTo("struct<v:array<float>>");
    SPARK.sql(
        "CREATE OR REPLACE TEMP VIEW given (v ARRAY<FLOAT>) USING parquet OPTIONS (path '%s')"
            .formatted(pairs));
    assertThat(lines("SELECT typeof(v) FROM given")).containsExactly("array<float>");
    StructType triples =
        Arraylane.schema(
            new StructType().add("v", Arraylane.fixedArrayType(DataTypes.FloatType, 3)));
    assertThatThrownBy(
            () -> SPARK.read().schema(triples).parquet(pairs).selectExpr("array_norm(v)").collect())
        .hasMessageContaining("expected size 3, but found size 2");
  }

  @ParameterizedTest
  @EnumSource
  void aHintIsNeverATablesConstraint(Writer writer) {
    String folder = SizedFiles.mixed(writer);
    Dataset<Row> triples = SPARK.read().parquet(folder + "/p=1");
    triples.createOrReplaceTempView("triples");
    List<Runnable> routes =
        new ArrayList<>(
            List.of(
                () -> SPARK.sql("CREATE TABLE made USING parquet AS TABLE triples"),
                () -> triples.selectExpr("array_normalize(v) AS v").write().saveAsTable("made"),
                () -> SPARK.sql("CREATE TABLE made LIKE triples"),
                () -> {
                  String copy = TestSpark.newPath().toString();
                  triples.write().parquet(copy);
                  SPARK.sql("CREATE TABLE made USING parquet LOCATION '%s'".formatted(copy));
                }));
    if (writer == Writer.FIRST_FORMAT) {
      routes.add(() -> triples.localCheckpoint().write().format("orc").saveAsTable("made"));
      routes.add(
          () -> {
            SPARK.sql("CREATE VIEW kept AS SELECT * FROM parquet.`%s/p=1`".formatted(folder));
            SPARK.sql("CREATE TABLE made LIKE kept");
            SPARK.sql("DROP VIEW kept");
          });
      routes.add(
          () ->
              stream(SPARK.readStream().schema(triples.schema()).parquet(folder + "/p=1"), "made"));
    }
    for (Runnable route : routes) {
      route.run();
      assertThat(lines("DESCRIBE made")).containsExactly("v | array<float> | NULL");
      SPARK.sql("INSERT OVERWRITE made SELECT * FROM parquet.`%s/p=2`".formatted(folder));
      assertThat(lines("SELECT array_norm(v) FROM made"))
          .as("route %d", routes.indexOf(route))
          .containsExactly("5.0");
      dropTables();
    }
  }

  @Test
  void aDeclaredSizeBindsBesideAHint() {
    readMixed(SPARK, Writer.FIRST_FORMAT);
    SPARK.sql(
        "CREATE TABLE made USING parquet AS SELECT struct(v AS hinted, v::FLOAT[3] AS declared) AS s FROM mixed WHERE p = 1");
    SPARK.sql("INSERT INTO made SELECT struct(array(1F), array(1F, 2F, 3F))");
    assertThatThrownBy(() -> SPARK.sql("INSERT INTO made SELECT struct(v, v) FROM mixed"))
        .hasMessageContaining("expected size 3, but found size 2");
    assertThat(lines("SELECT DISTINCT typeof(s) FROM made"))
        .containsExactly("struct<hinted:float[3],declared:float[3]>");
  }

  @Test
  void aStreamFromATableKeepsItsDeclaredSize() {
    SPARK.sql(
        "CREATE TABLE made (v FLOAT[2]) USING parquet LOCATION '%s/p=1'"
            .formatted(SizedFiles.mixed(Writer.ARROW)));
    assertThatThrownBy(
            () ->
                stream(SPARK.readStream().table("made").selectExpr("array_norm(v) AS n"), "norms"))
        .hasMessageContaining("expected size 2, but found size 3");
    SPARK.sql("DROP TABLE norms");
  }

  @Test
  void aHintedColumnIsWrittenToFilesWithItsHint() {
    Dataset<Row> mixed = readMixed(SPARK, Writer.ARROW);
    assertThat(
            SizedFiles.typeOf(TestSpark.parquetCopy(mixed.selectExpr("array_normalize(v) AS v"))))
        .isEqualTo("struct<v:float[3]>");
    String text = TestSpark.newPath().toString();
    mixed.select("v").write().csv(text);
    assertThat(TestSpark.lines(SPARK.read().csv(text)))
        .containsExactlyInAnyOrder("[1.0, 2.0, 2.0]", "[3.0, 4.0]");
    assertThatThrownBy(() -> mixed.write().format("csv").saveAsTable("made"))
        .hasMessageContaining("cast the column to float[3]");
  }

  private static void stream(Dataset<Row> rows, String table) {
    try {
      rows.writeStream()
          .option("checkpointLocation", TestSpark.newPath().toString())
          .trigger(Trigger.AvailableNow())
          .toTable(table)
          .awaitTermination();
    } catch (Exception e) {
      throw Errors.rethrow(e);
    }
  }

  private static Dataset<Row> readMixed(SparkSession spark, Writer writer) {
    Dataset<Row> rows = spark.read().parquet(SizedFiles.mixed(writer));
    rows.createOrReplaceTempView("mixed");
    return rows;
  }

  private static List<String> lines(String query) {
    return TestSpark.lines(SPARK.sql(query));
  }
}
