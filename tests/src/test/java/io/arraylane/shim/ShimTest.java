package io.arraylane.shim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.testing.TestSpark;
import io.arraylane.vector.Primitive;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each thing that package {@code shim} reaches in Spark by name, position or reflection is where it
 * is sought. The compiler cannot tell, and most of these would go amiss without an error.
 */
public class ShimTest {
  private final SparkSession spark = TestSpark.newSession();

  @ParameterizedTest
  @EnumSource(Primitive.class)
  void heapArraysAreTheVectorsOwn(Primitive type) {
    DataType element = DataType.fromDDL(type.name());
    try (OnHeapColumnVector lists = new OnHeapColumnVector(4, new ArrayType(element, true))) {
      lists.putArray(0, 1, 2);
      lists.arrayData().putNull(2);
      ColumnVector elements = HeapArrays.elements(lists.getArray(0));
      assertThat(elements).isSameAs(lists.arrayData());
      assertThat(HeapArrays.start(lists.getArray(0))).isEqualTo(1);
      assertThat(HeapArrays.nulls(elements)).startsWith(0, 0, 1);

      Array.setByte(HeapArrays.values(elements, type), 1, (byte) 1);
      assertThat(lists.getArray(0).get(0, element).toString()).isIn("true", "1", "1.0");
    }
  }

  @Test
  void aFileScanTakesAnotherFormatAndMoreMetrics() {
    FileSourceScanExec scan = scan();
    FileSourceScanExec swapped = FileScans.withFormat(scan, new CSVFileFormat());
    assertThat(swapped.relation().fileFormat()).isInstanceOf(CSVFileFormat.class);
    assertThat(swapped.output()).isEqualTo(scan.output());

    FileScans.addMetrics(
        scan, Map.of("ours", SQLMetrics.createMetric(spark.sparkContext(), "ours")));
    assertThat(Scala.list(scan.metrics().keys())).contains("ours", "numOutputRows");
  }

  @Test
  void archivesAreReadOnlyOnRequest() {
    HadoopFsRelation files = scan().relation();
    assertThat(FileRelations.readsArchives(files)).isFalse();
    spark.conf().set("spark.sql.files.archive.reader.enabled", true);
    assertThat(FileRelations.readsArchives(files)).isEqualTo(TestSpark.isAtLeast("4.3"));
  }

  /** Only an analyzer that was built without the rules reads this field: see HiveMetastoreTest. */
  @Test
  void theAnalyzerHasAFieldForHintRules() {
    assertThatNoException()
        .isThrownBy(() -> HintRules.ensure(spark, new NamedRule<>(ShimTest.class, plan -> plan)));
  }

  @Test
  void theParserBindsParametersSince41() {
    assertThat(Parsers.bindsParametersAsText()).isEqualTo(TestSpark.isAtLeast("4.1"));
  }

  @Test
  void ourParserIsBuiltBeforeThoseOfOtherExtensions() {
    List<String> built = new ArrayList<>();
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    extensions.injectParser(
        (session, parser) -> {
          built.add("other");
          return parser;
        });
    Parsers.injectInnermost(
        extensions,
        (session, parser) -> {
          built.add("ours");
          return parser;
        });
    extensions.buildParser(spark, spark.sessionState().sqlParser());
    assertThat(built).containsExactly("ours", "other");
  }

  @Test
  void tokensKeepTheirNames() {
    List<? extends Token> tokens =
        new SqlBaseLexer(CharStreams.fromString("V`W`12")).getAllTokens();
    assertThat(tokens).map(Parsers::isName).containsExactly(true, true, false);
    assertThat(tokens).map(Parsers::isInteger).containsExactly(false, false, true);
  }

  @Test
  void aSortKeyRemembersHowItWasWritten() throws ParseException {
    Sort parsed =
        (Sort) spark.sessionState().sqlParser().parsePlan("SELECT 1 ORDER BY a NULLS FIRST, b");
    assertThat(Scala.list(parsed.order()))
        .map(SortOrigins::statesNullsFirst)
        .containsExactly(true, false);
    Column id = new Column("id");
    Sort built =
        (Sort) spark.range(1).orderBy(id.asc_nulls_first(), id.asc()).queryExecution().logical();
    assertThat(Scala.list(built.order()))
        .map(SortOrigins::statesNullsFirst)
        .containsExactly(true, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CREATE TABLE t (a INT) %s", "REPLACE TABLE t %s AS SELECT 1"})
  void aNewTableTakesFurtherProperties(String sql) throws ParseException {
    LogicalPlan create =
        spark.sessionState().sqlParser().parsePlan(sql.formatted("TBLPROPERTIES (k = 'v')"));
    assertThat(Catalogs.spec(Catalogs.withProperties(create, Map.of("ours", "w"))).properties())
        .isEqualTo(Scala.map(Map.of("k", "v", "ours", "w")));
  }

  @Test
  void functionsAreRegisteredUnderOurKeys() {
    spark.sql("CREATE TEMP FUNCTION mine() RETURNS INT RETURN 1");
    assertThat(Scala.list(spark.sessionState().functionRegistry().listFunction()))
        .contains(Registries.builtIn("abs"), Registries.temporary("mine"));
    assertThat(Registries.callUsersOwn(spark, "mine", Scala.seqOf()).isPresent())
        .isEqualTo(TestSpark.isAtLeast("4.2"));
  }

  @Test
  void persistentFunctionsAreSoughtInTheCurrentSchema() {
    List<String> schema = List.of("spark_catalog", "default");
    FunctionPath path = new FunctionPath(spark);
    assertThat(path.current()).isEqualTo(schema);
    assertThat(path.searched()).containsExactly(schema);
    spark.sql("CREATE FUNCTION sought() RETURNS INT RETURN 1");
    assertThat(path.holds(schema, "sought")).isTrue();
    spark.sql("DROP FUNCTION sought");
    assertThat(path.holds(schema, "sought")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ceil", "floor"})
  void roundingFailsOnOverflowSince43InAnsiMode(String function) {
    for (boolean ansi : new boolean[] {true, false}) {
      spark.conf().set("spark.sql.ansi.enabled", ansi);
      Expression call =
          Trees.unaliased(analyzed("SELECT " + function + "(1D)").expressions().head());
      assertThat(Roundings.failsOnOverflow((UnaryExpression) call))
          .isEqualTo(ansi && TestSpark.isAtLeast("4.3"));
    }
  }

  @ParameterizedTest
  @CsvSource({"EXACT, SIMILARITY, true", "APPROX, DISTANCE, false"})
  void nearestByHasItsFieldsInOrder(String exactness, String direction, boolean largestFirst) {
    assumeTrue(TestSpark.isAtLeast("4.2"));
    LogicalPlan plan =
        analyzed(
            "SELECT * FROM range(1) l(a) LEFT JOIN range(1) r(b) %s NEAREST 3 BY %s a - b"
                .formatted(exactness, direction));
    assertThat(NearestBy.isIn(plan)).isTrue();
    NearestBy join = NearestBy.of(plan.children().head()).orElseThrow();
    assertThat(join.left().schema().fieldNames()).containsExactly("a");
    assertThat(join.right().schema().fieldNames()).containsExactly("b");
    assertThat(join.joinType()).isEqualTo(Singletons.LEFT_OUTER);
    assertThat(join.k()).isEqualTo(3);
    assertThat(join.isApproximate()).isEqualTo(exactness.equals("APPROX"));
    assertThat(join.ranking().sql()).isEqualTo("(l.a - r.b)");
    assertThat(join.largestFirst()).isEqualTo(largestFirst);
  }

  @ParameterizedTest
  @EnumSource(VectorFunctions.Score.class)
  void sparksOwnScoresAreKnownOnceOptimized(VectorFunctions.Score score) {
    assumeTrue(TestSpark.isAtLeast("4.2"));
    LogicalPlan plan =
        spark
            .sql("SELECT vector_%s(array(float(id)), array(1F)) FROM range(1)".formatted(score))
            .queryExecution()
            .optimizedPlan();
    assertThat(VectorFunctions.scoreOf(Trees.unaliased(plan.expressions().head()))).contains(score);
  }

  private LogicalPlan analyzed(String sql) {
    return spark.sql(sql).queryExecution().analyzed();
  }

  private FileSourceScanExec scan() {
    Dataset<Row> empty = spark.read().schema("id INT").parquet(TestSpark.newFolder().toString());
    return (FileSourceScanExec) empty.queryExecution().sparkPlan().collectLeaves().head();
  }
}
