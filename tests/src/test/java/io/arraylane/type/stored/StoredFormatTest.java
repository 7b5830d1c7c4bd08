package io.arraylane.type.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.function.list.EmbeddingTotal;
import io.arraylane.interop.Scala;
import io.arraylane.testing.TestSpark;
import io.arraylane.type.Sizes;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.FunctionResource;
import org.apache.spark.sql.catalyst.catalog.FunctionResourceType;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What earlier versions stored, which every later one must read. To add the current version's, run
 * this class as a program. Never change a fixture that is there.
 */
public class StoredFormatTest {
  private static final Path FIXTURES = Path.of("src/test/resources/stored");
  private static final String COLUMNS =
      "id INT, v FLOAT[2], m INT[1][2], s STRUCT<words: STRING[2]>";
  private static final String ROWS =
      "VALUES (1, array(3, 4), array(array(5), NULL), struct(array('it\\'s, \"a\"', NULL))), (2, NULL, NULL, NULL)";
  private static final String READ =
      "SELECT typeof(v), typeof(m), typeof(s), v, m, s FROM %s WHERE id = 1";
  private static final String EXPECTED =
      "float[2] | int[1][2] | struct<words:string[2]> | [3.0, 4.0] | [[5], NULL] | {[it's, \"a\", NULL]}";

  private final SparkSession spark = TestSpark.newSession();

  static Stream<Path> versions() throws IOException {
    try (Stream<Path> folders = Files.list(FIXTURES)) {
      return folders.map(Path::toAbsolutePath).sorted().toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("versions")
  void filesAndDefinitionsOpen(Path version) throws IOException {
    spark
        .read()
        .parquet(version.resolve("data.parquet").toString())
        .createOrReplaceTempView("path");
    assertThat(TestSpark.lines(spark.sql(READ.formatted("path")))).containsExactly(EXPECTED);
    try {
      for (String format : List.of("csv", "parquet")) {
        StructType schema =
            (StructType)
                DataType.fromJson(Files.readString(version.resolve(format + "-table.json")));
        spark
            .catalog()
            .createTable(
                "stored_" + format,
                format,
                schema,
                Map.of("path", version.resolve("data." + format).toString()));
        // Spark's public call drops the metadata.
        spark
            .sessionState()
            .catalog()
            .externalCatalog()
            .alterTableDataSchema("default", "stored_" + format, schema);
        spark.catalog().refreshTable("stored_" + format);
        assertThat(TestSpark.lines(spark.sql(READ.formatted("stored_" + format))))
            .containsExactly(EXPECTED);
      }
      spark.sql("CREATE TEMP VIEW stored_view AS " + Files.readString(version.resolve("view.txt")));
      assertThat(TestSpark.lines(spark.sql(READ.formatted("stored_view"))))
          .containsExactly(EXPECTED);

      List<FunctionResource> definition =
          Files.readAllLines(version.resolve("function.txt")).stream()
              .map(line -> new FunctionResource(FunctionResourceType.fromString("file"), line))
              .toList();
      spark
          .sessionState()
          .catalog()
          .createFunction(
              new CatalogFunction(
                  new FunctionIdentifier("stored_unit"), "sqlFunction.", Scala.seq(definition)),
              false);
      assertThat(
              TestSpark.lines(
                  spark.sql(
                      "SELECT typeof(stored_unit(v)), stored_unit(v) FROM path WHERE id = 1")))
          .containsExactly("float[2] | [0.6, 0.8]");
    } finally {
      Stream.of(
              "TABLE IF EXISTS stored_csv",
              "TABLE IF EXISTS stored_parquet",
              "FUNCTION IF EXISTS stored_unit")
          .forEach(what -> spark.sql("DROP " + what));
    }
  }

  /** Iceberg's sizes, a table's hints and a stream's state. Version 0.1.0 has no such fixtures. */
  @ParameterizedTest
  @MethodSource("versions")
  void propertiesHintsAndCheckpointsOpen(Path version) throws IOException {
    if (version.endsWith("0.1.0")) {
      return;
    }
    SizeProperties properties =
        new SizeProperties(
            Files.readAllLines(version.resolve("table-properties.txt")).stream()
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    StructType hinted =
        (StructType) DataType.fromJson(Files.readString(version.resolve("hinted-table.json")));
    StructField[] plain = StructType.fromDDL(hinted.toDDL()).fields();
    List<String> sized = List.of("int", "float[2]", "int[1][2]", "struct<words:string[2]>");
    assertThat(Stream.of(plain).map(column -> properties.restore(column).simpleString()))
        .isEqualTo(sized);
    assertThat(Stream.of(hinted.fields()).map(column -> StoredSizes.hinted(column).simpleString()))
        .isEqualTo(sized);
    assertThat(Stream.of(hinted.fields()).map(StoredSizes::restore)).noneMatch(Sizes::any);

    EmbeddingTotal state =
        EmbeddingTotal.fromBytes(Files.readAllBytes(version.resolve("average-state.bin")));
    assertThat(state.result(true, Primitive.FLOAT).orElseThrow().values())
        .isEqualTo(new float[] {2, 3});
  }

  /** Version 0.2.0 wrote Arrow's schema into such a file's footer by default. */
  @Test
  void aFileWithArrowsFixedSizeListOpens() {
    Path file = FIXTURES.resolve("0.2.0/fixed-size-list.parquet").toAbsolutePath();
    assertThat(TestSpark.lines(spark.read().parquet(file.toString()).selectExpr("typeof(v)", "v")))
        .containsExactly("float[2] | [1.0, 2.0]");
  }

  /** Takes the version. */
  public static void main(String[] arguments) throws Exception {
    Path version = Files.createDirectories(FIXTURES.resolve(arguments[0]));
    SparkSession spark = TestSpark.newSession();
    SessionCatalog catalog = spark.sessionState().catalog();
    for (String format : List.of("csv", "parquet")) {
      spark.sql("CREATE TABLE stored_%s (%s) USING %1$s".formatted(format, COLUMNS));
      spark.sql(
          "INSERT INTO stored_%s SELECT /*+ COALESCE(1) */ * FROM %s".formatted(format, ROWS));
      Files.copy(
          Path.of(URI.create(spark.table("stored_" + format).inputFiles()[0])),
          version.resolve("data." + format));
      Files.writeString(
          version.resolve(format + "-table.json"),
          catalog.getTableMetadata(new TableIdentifier("stored_" + format)).schema().json());
    }
    spark.sql(
        "CREATE VIEW stored_view AS SELECT id, v::FLOAT[2], CAST(m AS ARRAY<INT[1], 2>), s FROM stored_parquet");
    Files.writeString(
        version.resolve("view.txt"),
        catalog.getTableMetadata(new TableIdentifier("stored_view")).viewText().get());
    spark.sql("CREATE FUNCTION stored_unit(x FLOAT[2]) RETURNS FLOAT[2] RETURN array_normalize(x)");
    Files.write(
        version.resolve("function.txt"),
        Scala.list(catalog.getFunctionMetadata(new FunctionIdentifier("stored_unit")).resources())
            .stream()
            .map(FunctionResource::uri)
            .toList());
    addPropertiesHintsAndCheckpoint(spark, version);
    spark.stop();
  }

  private static void addPropertiesHintsAndCheckpoint(SparkSession spark, Path version)
      throws Exception {
    SizeProperties properties = new SizeProperties();
    for (StructField column : spark.table("stored_parquet").schema().fields()) {
      properties.add(column.dataType(), column.name());
    }
    Files.write(
        version.resolve("table-properties.txt"),
        properties.toMap().entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue())
            .sorted()
            .toList());
    spark.read().parquet(version.resolve("data.parquet").toString()).write().saveAsTable("hinted");
    Files.writeString(
        version.resolve("hinted-table.json"),
        spark
            .sessionState()
            .catalog()
            .getTableMetadata(new TableIdentifier("hinted"))
            .schema()
            .json());
    EmbeddingTotal state = new EmbeddingTotal();
    for (float[] vector : new float[][] {{1, 2}, {3, 4}}) {
      state.add(FlatVector.of(Primitive.FLOAT, vector), 2, Settings.kernels().totals());
    }
    Files.write(version.resolve("average-state.bin"), state.toBytes());
  }
}
