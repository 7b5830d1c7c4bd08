package io.arraylane.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arraylane.config.Settings;
import io.arraylane.eval.Workspace;
import io.arraylane.function.Verdict;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.BatchProgram;
import io.arraylane.lowering.Lowering;
import io.arraylane.lowering.RowPlacement;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Generated lambdas, against stock Spark's {@code transform}. */
public class LambdaPropertyTest {
  private static final int BODIES = Integer.getInteger("bodies", 400);
  private static final Map<String, List<String>> VALUES = new LinkedHashMap<>();

  static {
    VALUES.put("BOOLEAN", List.of("true", "false"));
    VALUES.put("TINYINT", List.of("0", "1", "-1", "3", "127", "-128"));
    VALUES.put("SMALLINT", List.of("0", "1", "-2", "25", "32767", "-32768"));
    VALUES.put("INT", List.of("0", "1", "-1", "2", "15", "16777217", "2147483647", "-2147483648"));
    VALUES.put(
        "BIGINT",
        List.of(
            "0",
            "1",
            "-1",
            "7",
            "9007199254740993",
            "9223372036854775807",
            "-9223372036854775808"));
    VALUES.put(
        "FLOAT", List.of("0", "-0.0", "1", "-2.5", "0.1", "3e38", "1e-44", "NaN", "-Infinity"));
    VALUES.put(
        "DOUBLE",
        List.of(
            "0",
            "-0.0",
            "0.5",
            "-1.5",
            "2.675",
            "2147483648",
            "9.223372036854775807e18",
            "1e308",
            "NaN",
            "Infinity"));
  }

  private static final List<String> TYPES = List.copyOf(VALUES.keySet());
  private static final List<String> NUMBERS = TYPES.subList(1, TYPES.size());

  private final Random random = new Random(Long.getLong("seed", 1));
  private int variables;

  private record Outcome(DataType type, String value, String condition) {}

  /** Runs each body through the lowering itself, which is quick enough for many, row by row. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCoreGivesSparksBitsAndErrors(boolean ansi) {
    SparkSession spark = session(true, ansi);
    Dataset<Row> table = table(spark);
    List<InternalRow> rows = List.of(table.queryExecution().executedPlan().executeCollect());
    WritableColumnVector[] columns =
        OnHeapColumnVector.allocateColumns(rows.size(), table.schema());
    rows.forEach(row -> new RowToColumnConverter(table.schema()).convert(row, columns));
    ColumnarBatch batch = new ColumnarBatch(columns, rows.size());
    // Shared, so that each body finds the leftovers of the others in its memory.
    Scratch scratch = new Scratch();
    int failures = 0;
    for (int i = 0; i < BODIES; i++) {
      String sql = lambda();
      Expression stock = bound(table, sql.replace("list_transform", "transform"));
      Expression ours = bound(table, sql);
      Verdict<Lowering> lowering = Lowering.forBatches(ours, Kernels.FASTEST);
      assertThat(lowering.obstacle()).as(sql).isEmpty();
      assertThat(lowering.optional().orElseThrow().inputs())
          .as(sql)
          .allMatch(BoundReference.class::isInstance);
      scratch.release(0);
      ValueVector results =
          SerializationUtils.clone(new BatchProgram(ours, Kernels.FASTEST))
              .start(new Workspace(scratch, () -> {}))
              .evaluate(batch, Selection.range(0, rows.size()));
      Expression byRow = RowPlacement.inside(ours, Kernels.FASTEST);
      assertThat(byRow.toString()).startsWith("vectorized(");
      for (int row = 0; row < rows.size(); row++) {
        InternalRow input = rows.get(row);
        int at = row;
        Outcome expected = outcome(stock.dataType(), () -> stock.eval(input));
        assertThat(outcome(ours.dataType(), () -> byRow.eval(input)))
            .as("%s by row on %d", sql, row)
            .isEqualTo(expected);
        assertThat(results.state(row) == Validity.FAILED)
            .as("%s fails on %d", sql, row)
            .isEqualTo(expected.condition() != null);
        if (expected.condition() == null) {
          assertThat(
                  outcome(ours.dataType(), () -> ValueCopier.toSpark(results, at, ours.dataType())))
              .as("%s by batch on %d", sql, row)
              .isEqualTo(expected);
        } else {
          failures++;
        }
      }
    }
    assertThat(failures).as("rows that failed").isBetween(1, BODIES * rows.size() / 2);
  }

  /** Fewer bodies, through whole queries, in which the optimizer rewrites them first. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void queriesGiveSparksBitsAndErrors(boolean ansi) {
    String path = TestSpark.newPath().toString();
    table(session(true, ansi)).coalesce(1).write().parquet(path);
    Dataset<Row> stock = session(false, ansi).read().parquet(path);
    Dataset<Row> table = session(true, ansi).read().parquet(path);
    for (int i = 0; i < BODIES / 16; i++) {
      String sql = lambda();
      String sparks = sql.replace("list_transform", "transform");
      Outcome expected = outcome(stock.selectExpr(sparks));
      for (boolean columnar : new boolean[] {true, false}) {
        table.sparkSession().conf().set(Settings.COLUMNAR, columnar);
        Dataset<Row> query = table.selectExpr(columnar && i % 2 == 0 ? sparks : sql);
        assertThat(outcome(query)).as(sql).isEqualTo(expected);
        // The optimizer itself may raise the error of a constant.
        if (!(columnar && i % 2 == 0) && catchThrowable(() -> Plans.text(query)) == null) {
          assertThat(Plans.text(query))
              .as(sql)
              .contains(columnar ? "ArraylaneProject" : "vectorized(")
              .doesNotContain("Spark evaluates");
        }
      }
    }
  }

  private static SparkSession session(boolean ours, boolean ansi) {
    SparkSession spark = ours ? TestSpark.newSession() : TestSpark.newStockSession();
    spark.conf().set("spark.sql.ansi.enabled", ansi);
    return spark;
  }

  /** A list and a value of each type. Some lists are long enough to run alone, and on SIMD. */
  private Dataset<Row> table(SparkSession spark) {
    List<String> rows = new ArrayList<>();
    for (int size : new int[] {1, 1, 1, 1, 1, 1, 2, 2, 3, 0, -1, 1, 1, 2, 101}) {
      rows.add(
          TYPES.stream()
              .map(
                  type ->
                      "%s, %s"
                          .formatted(
                              value(type),
                              size < 0
                                  ? "NULL"
                                  : Stream.generate(() -> value(type))
                                      .limit(size)
                                      .collect(Collectors.joining(", ", "array(", ")"))))
              .collect(Collectors.joining(", ", "(", ")")));
    }
    String names =
        TYPES.stream()
            .map(type -> "c_%1$s, l_%1$s".formatted(type))
            .collect(Collectors.joining(", "));
    return spark.sql("SELECT * FROM VALUES %s t(%s)".formatted(String.join(", ", rows), names));
  }

  private String value(String type) {
    return "CAST(%s AS %s)"
        .formatted(random.nextInt(9) == 0 ? "NULL" : "'" + pick(VALUES.get(type)) + "'", type);
  }

  private String lambda() {
    return lambda(pick(TYPES), 3, Map.of());
  }

  /** Outside any lambda, a fold's lanes are the table's rows. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "aggregate(zip_with(l_FLOAT, l_FLOAT, (x, y) -> x * y), 0D, (s, x) -> s + x)",
        "aggregate(l_FLOAT, c_FLOAT, (s, x) -> x + s, s -> s * 2F)",
        "aggregate(l_TINYINT, 0L, (s, x) -> s * 3 % 1000 + coalesce(x, c_TINYINT))",
        "aggregate(l_FLOAT, array(0F), (s, x) -> array(x, s[0]))",
        "filter(l_INT, x -> x > c_INT)",
        "exists(l_DOUBLE, x -> x > 1)",
        "forall(slice(l_SMALLINT, -2, 5), x -> x < 3)"
      })
  void sparksOtherFunctionsRunInBatches(String sql) {
    String path = TestSpark.newPath().toString();
    table(session(true, true)).coalesce(1).write().parquet(path);
    Dataset<Row> query = session(true, true).read().parquet(path).selectExpr(sql);
    assertThat(TestSpark.lines(query))
        .isEqualTo(TestSpark.lines(session(false, true).read().parquet(path).selectExpr(sql)));
    assertThat(Plans.names(query)).contains("ArraylaneProject").doesNotContain("Project");
  }

  private String lambda(String result, int depth, Map<String, String> outer) {
    String type = pick(TYPES);
    int id = variables++;
    Map<String, String> scope = new TreeMap<>(outer);
    scope.put("x" + id, type);
    scope.put("i" + id, "INT");
    String body =
        outer.isEmpty() && random.nextInt(8) == 0
            ? lambda(result, depth - 1, scope)
            : body(result, depth, scope);
    return "list_transform(l_%s, (x%d, i%2$d) -> %s)".formatted(type, id, body);
  }

  /** Each form is cast to its type, so that no form needs a decimal. */
  private String body(String type, int depth, Map<String, String> scope) {
    if (depth <= 0) {
      String variable = pick(List.copyOf(scope.keySet()));
      return pick(
          List.of(
              "c_" + type,
              value(type),
              "try_cast(%s AS %s)".formatted(variable, type),
              "CAST(%s AS %s)".formatted(variable, type)));
    }
    List<String> forms =
        new ArrayList<>(
            List.of(
                "if(@B, @T, @T)",
                "CASE WHEN @B THEN @T WHEN @B THEN @T END",
                "coalesce(@T, @T, @T)",
                "least(@T, @T)",
                "greatest(@T, @T, @T)",
                "@N",
                "try_cast(@N AS " + type + ")",
                "l_" + type + "[@I]",
                "get(l_" + type + ", @I)",
                "element_at(l_" + type + ", @I % 200)",
                "get(filter(@L, @F), 1)",
                "get(slice(@L, @I % 4, @I % 200), 1)",
                "aggregate(@L, @T, @A)",
                "reduce(@L, @T, @A, last -> last IS NULL)"));
    if (type.equals("BOOLEAN")) {
      forms.addAll(
          List.of(
              "@N < @N",
              "@N <= @N",
              "@N = @N",
              "@N <=> @N",
              "@N >= @N",
              "@N > @N",
              "@N <> @N",
              "@B AND @B",
              "@B OR @B",
              "NOT @B",
              "@N IS NULL",
              "@N IS NOT NULL",
              "isnan(@D)",
              "exists(@L, @E)",
              "forall(@L, @E)",
              "@N IN (@N, @N)"));
    } else {
      forms.addAll(
          List.of(
              "@T + @T",
              "@T - @T",
              "@T * @T",
              "@T / @T",
              "@T % @T",
              "@I DIV @I",
              "-@T",
              "abs(@T)",
              "try_add(@T, @T)",
              "try_multiply(@T, @T)",
              "try_divide(@T, @T)",
              "if(@T = 0, @T, @T % @T)"));
      forms.addAll(
          List.of(
              "round(@T)",
              "bround(@T, -1)",
              "round(@T, 2)",
              "ceil(@D)",
              "floor(@N)",
              "rint(@D)",
              "sqrt(@N)",
              "exp(@N)",
              "ln(@N)",
              "pow(@N, @N)",
              "tanh(@N)",
              "sin(@D)",
              "signum(@D)"));
      forms.addAll(
          List.of(
              "aggregate(@L, @T, (sum, e) -> sum + e)",
              "aggregate(l_FLOAT, @D, (sum, e) -> e / @D + sum)",
              "aggregate(zip_with(l_FLOAT, l_%s, (p, q) -> p / q), @D, (sum, e) -> sum + e)"
                  .formatted(type),
              "aggregate(l_%s, @D, (sum, e) -> sum + @D / e)".formatted(type),
              "array_max(@L)",
              "array_min(@L)",
              "size(@L)",
              "array_norm(array(@T, @T))"));
    }
    String form =
        Pattern.compile("@(.)")
            .matcher(pick(forms))
            .replaceAll(
                slot ->
                    switch (slot.group(1)) {
                      case "L" ->
                          lambda(type, Math.min(depth - 1, scope.size() > 2 ? 0 : 1), scope);
                      case "E" -> inner("BOOLEAN", depth, scope, type);
                      case "F" -> inner("BOOLEAN", depth, scope, type, "INT");
                      case "A" -> inner(type, depth, scope, type, type);
                      default ->
                          body(
                              Map.of(
                                      "B",
                                      "BOOLEAN",
                                      "I",
                                      "INT",
                                      "D",
                                      "DOUBLE",
                                      "N",
                                      pick(NUMBERS),
                                      "T",
                                      type)
                                  .get(slot.group(1)),
                              depth - 1 - random.nextInt(2),
                              scope);
                    });
    return "CAST((%s) AS %s)".formatted(form, type);
  }

  /** A lambda of Spark's other functions, whose body is sure to use its parameters. */
  private String inner(String result, int depth, Map<String, String> outer, String... parameters) {
    Map<String, String> scope = new LinkedHashMap<>();
    Arrays.stream(parameters).forEach(type -> scope.put("y" + variables++, type));
    String names = String.join(", ", scope.keySet());
    if (random.nextBoolean()) {
      scope.putAll(outer);
    }
    return (parameters.length == 1 ? "%s -> %s" : "(%s) -> %s")
        .formatted(names, body(result, Math.min(depth - 1, 1), scope));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Expression bound(Dataset<Row> table, String sql) {
    LogicalPlan plan = ReplaceExpressions.apply(table.selectExpr(sql).queryExecution().analyzed());
    return Trees.bind(Trees.unaliased(plan.expressions().head()), plan.children().head().output());
  }

  private static Outcome outcome(Dataset<Row> query) {
    return outcome(query.schema().fields()[0].dataType(), () -> TestSpark.lines(query));
  }

  /** Java's text of a number tells all values apart, but for the payloads of NaN. */
  private static Outcome outcome(DataType type, Supplier<Object> evaluate) {
    try {
      Object value = evaluate.get();
      return new Outcome(
          type,
          String.valueOf(
                  value instanceof ArrayData
                      ? CatalystTypeConverters.convertToScala(value, type)
                      : value)
              .replace("ArraySeq", ""),
          null);
    } catch (Exception e) {
      return new Outcome(
          type,
          null,
          e instanceof SparkThrowable error ? error.getCondition() : e.getClass().getName());
    }
  }
}
