package io.arraylane.function.array;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.testing.DuckDb;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** DuckDB's list functions give DuckDB's values on random lists, in batches and by row. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListFunctionsTest {
  private static final String COLUMNS =
      "id INT, floats ARRAY<FLOAT>, doubles ARRAY<DOUBLE>, longs ARRAY<BIGINT>, bytes ARRAY<TINYINT>,"
          + " flags ARRAY<BOOLEAN>, five ARRAY<FLOAT>, nested ARRAY<ARRAY<INT>>, words ARRAY<STRING>,"
          + " a BIGINT, b INT, step BIGINT, picks ARRAY<BIGINT>";
  private static final List<String> PICKING =
      List.of(
          "list_slice(X, a, b)",
          "list_slice(X, b, a, step)",
          "list_slice(X, 2, -2)",
          "list_slice(X, -1, 1, -2)",
          "list_select(X, picks)",
          "list_select(X, list_value(3, 0, 1))",
          "list_value(X, X)");
  private static final List<String> ORDERING =
      List.of(
          "list_min(X)",
          "list_max(X)",
          "list_select(X, list_grade_up(X, 'DESC', 'NULLS FIRST'))",
          // DuckDB keeps ties in order only in short lists.
          "list_grade_up(list_slice(X, 1, 20))",
          "list_grade_up(list_slice(X, -20, -1), 'DESC')",
          "list_grade_up(list_slice(X, 1, 20), 'asc', 'nulls first')");
  private static final double[] AWKWARD = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0.0, -0.0, 1, -1
  };

  private final Random random = new Random(Long.getLong("seed", 1));
  private SparkSession spark;
  private Connection duck;

  @BeforeAll
  void writeOneTableForBoth() throws SQLException {
    spark = TestSpark.newSession();
    Path path = TestSpark.newPath();
    List<Row> rows = IntStream.range(0, 400).mapToObj(this::row).toList();
    spark.createDataFrame(rows, StructType.fromDDL(COLUMNS)).coalesce(1).write().parquet(path + "");
    spark.read().parquet(path.toString()).createOrReplaceTempView("t");
    duck = DuckDb.connect();
    DuckDb.lines(duck, "CREATE VIEW t AS FROM '%s/*.parquet'".formatted(path));
  }

  @AfterAll
  void disconnect() throws SQLException {
    duck.close();
  }

  @Test
  void listsOfNumbersAgreeInBatchesAndByRow() throws SQLException {
    List<String> calls = new ArrayList<>(on(PICKING, "nested"));
    for (String list : List.of("floats", "doubles", "longs", "bytes", "flags", "five::FLOAT[5]")) {
      calls.addAll(on(PICKING, list));
      calls.addAll(on(ORDERING, list));
    }
    calls.addAll(
        List.of(
            "list_slice(list_value(1, 2, 3, 4), a, b)",
            "list_slice(list_value(1, 2, 3, 4), a, b, step)",
            "list_select(list_value(1, 2, 3, 4), picks)",
            "list_max(list_slice(doubles, a, b))",
            "list_extract(list_extract(list_select(nested, picks), 1), 1)"));
    String plan = agree(calls, true);
    assertThat(plan).contains("ArraylaneProject").doesNotContain("by row", " Project");
    assertThat(agree(calls, false)).doesNotContain("ArraylaneProject");
  }

  @Test
  void eachFunctionIsEnoughToRunInBatches() {
    for (String call :
        on(
            List.of(
                "list_slice(X, a, b)", "list_select(X, picks)", "list_min(X)", "list_grade_up(X)"),
            "floats")) {
      assertThat(Plans.names(spark.sql("SELECT " + call + " FROM t")))
          .as(call)
          .contains("ArraylaneProject");
    }
  }

  @Test
  void otherListsAgreeByRow() throws SQLException {
    List<String> calls = new ArrayList<>(on(PICKING, "words"));
    calls.addAll(on(ORDERING, "words"));
    calls.addAll(on(ORDERING, "nested"));
    assertThat(agree(calls, true)).contains("by row");
  }

  @Test
  void aBatchOfLongResultsIsSplit() {
    Dataset<Row> sums =
        spark.sql(
            "SELECT sum(list_sum(list_select(five, array_repeat(2, 50000)))),"
                + " 50000 * sum(list_extract(five, 2)) FROM t WHERE abs(list_extract(five, 2)) < 100");
    Row row = sums.collectAsList().get(0);
    assertThat(row.getDouble(0)).isEqualTo(row.getDouble(1)).isNotZero();
    assertThat(Plans.text(sums)).contains("ArraylaneProject").doesNotContain("by row");
  }

  /** Returns the plan. */
  private String agree(List<String> calls, boolean inBatches) throws SQLException {
    String sql = "SELECT id, %s FROM t".formatted(String.join(", ", calls));
    List<String> expected = DuckDb.lines(duck, sql + " ORDER BY id");
    spark.conf().set(Settings.COLUMNAR, inBatches);
    try {
      Dataset<Row> query = spark.sql(sql);
      List<String> found = TestSpark.lines(query);
      assertThat(found).hasSameSizeAs(expected);
      for (int row = 0; row < found.size(); row++) {
        String[] ours = cells(found.get(row));
        String[] theirs = cells(expected.get(row));
        for (int i = 0; i < calls.size(); i++) {
          assertThat(ours[i + 1]).as("%s in row %d", calls.get(i), row).isEqualTo(theirs[i + 1]);
        }
      }
      return Plans.text(query);
    } finally {
      spark.conf().unset(Settings.COLUMNAR);
    }
  }

  /** The two zeros are equal, so either may be a list's least element. */
  private static String[] cells(String line) {
    return line.replace("-0.0", "0.0").split(" \\| ", -1);
  }

  private static List<String> on(List<String> calls, String list) {
    return calls.stream().map(call -> call.replace("X", list)).toList();
  }

  private Row row(int id) {
    int size = random.nextInt(8) == 0 ? random.nextInt(70) : random.nextInt(8);
    // Without NULLs and NaN, the extremes come from the SIMD kernel.
    boolean isClean = random.nextBoolean();
    Supplier<Double> number =
        () ->
            isClean || random.nextBoolean()
                ? (random.nextInt(200) - 100) / 4.0
                : AWKWARD[random.nextInt(AWKWARD.length)];
    return RowFactory.create(
        id,
        list(size, isClean, () -> number.get().floatValue()),
        list(size, isClean, number),
        list(size, isClean, () -> index(Long.MAX_VALUE)),
        list(size, isClean, () -> (byte) random.nextInt()),
        list(size, isClean, random::nextBoolean),
        list(5, isClean, () -> number.get().floatValue()),
        // DuckDB sorts a list that holds a NULL last, and Spark first.
        list(size, isClean, () -> list(random.nextInt(3), true, () -> random.nextInt(3))),
        list(size, isClean, () -> "w" + random.nextInt(12)),
        orNull(index(Long.MAX_VALUE)),
        orNull((int) index(Integer.MAX_VALUE)),
        orNull((random.nextBoolean() ? 1 : -1) * (1 + Math.abs(index(1L << 40) / 3))),
        list(random.nextInt(5), true, () -> index((1L << 32) + 1)));
  }

  private long index(long huge) {
    return random.nextInt(15) > 0 ? random.nextInt(19) - 9 : random.nextBoolean() ? huge : -huge;
  }

  private Object[] list(int size, boolean isClean, Supplier<?> element) {
    return orNull(
        Stream.generate(element).limit(size).map(each -> isClean ? each : orNull(each)).toArray());
  }

  private <T> T orNull(T value) {
    return random.nextInt(10) == 0 ? null : value;
  }
}
