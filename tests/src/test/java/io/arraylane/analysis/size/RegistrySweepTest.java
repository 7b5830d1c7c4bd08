package io.arraylane.analysis.size;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.cast.SizeCheck;
import io.arraylane.function.catalogue.FunctionCatalogue;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.testing.TestSpark;
import io.arraylane.type.Sizes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ComplexTypeMergingExpression;
import org.apache.spark.sql.catalyst.expressions.ExpectsInputTypes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.InheritAnalysisRules;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.WindowFunction;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every built-in function takes an array where it takes a list, and none claims a false size. */
@Tag("matrix")
public class RegistrySweepTest {
  private static final Map<String, String> NOT_EXERCISED = new TreeMap<>();

  static {
    notExercised("they run a Java method by name", "java_method", "reflect", "try_reflect");
    notExercised("they always raise an error", "raise_error");
    notExercised(
        "on lists they are ours",
        "+",
        "-",
        "*",
        "/",
        "negative",
        "try_add",
        "try_subtract",
        "try_multiply",
        "try_divide");
    notExercised(
        "they need WITHIN GROUP, and take one fraction", "percentile_cont", "percentile_disc");
    for (String type : List.of("bigint", "double", "float")) {
      notExercised(
          "they need a sketch", "kll_sketch_get_quantile_" + type, "kll_sketch_get_rank_" + type);
    }
  }

  // Arguments: two sizes, nested arrays, and what else a function of lists tends to want.
  private static final List<String> CALLS =
      List.of(
          "a",
          "m",
          "s",
          "a, a",
          "a, b",
          "m, n",
          "a, 1",
          "m, 1",
          "m, a",
          "m, b",
          "s, ','",
          "2, a",
          "2, a, b",
          "a, 1, 1",
          "m, 1, 1",
          "m, 1, b",
          "a, 1, b",
          "id > 1, a, b",
          "a, b, a",
          "'k', a",
          "1, a, 2, b",
          "a, x -> x > 1",
          "m, x -> x[0] > 1",
          "a, b, (x, y) -> x + y",
          "b, a, (t, x) -> t || array(x)",
          "id, array_value(0.5D, 1D)",
          "a, id",
          "a, id, 2",
          "k",
          "k, 1",
          "k, j",
          "k, (x, y) -> y",
          "k, (x, y) -> x > 0",
          "k, j, (x, y, z) -> coalesce(y, z)",
          "e",
          "f, f",
          "f, 2F");

  private final SparkSession spark = TestSpark.newSession();

  private static void notExercised(String reason, String... names) {
    Arrays.stream(names).forEach(name -> NOT_EXERCISED.put(name, reason));
  }

  @Test
  void arraysWorkWhereverListsDo() {
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Dataset<Row> arrays =
        spark.sql(
            "SELECT id, a::INT[2], b::INT[3], array(a, a)::INT[2][2] AS m, array(b)::INT[3][1] AS n, a::STRING[2] AS s, array_value(0.5F, 1F) AS f,"
                + " map(1, a::INT[2]) AS k, map(2, b::INT[3]) AS j, array_value(struct(1, a::INT[2])) AS e"
                + " FROM VALUES (1, array(1, 1), array(1, NULL, 3)), (2, array(2, 5), array(5, 6, 7)) t(id, a, b)");
    Dataset<Row> lists = spark.createDataFrame(arrays.collectAsList(), arrays.schema());
    assertThat(Sizes.any(lists.schema())).isFalse();
    FunctionRegistry registry = spark.sessionState().functionRegistry();
    Set<String> ours =
        FunctionCatalogue.all().stream().map(FunctionDefinition::name).collect(Collectors.toSet());
    Set<String> exercised = new TreeSet<>();
    Set<String> declaresLists = new TreeSet<>();
    SoftAssertions softly = new SoftAssertions();
    List<List<Expression>> arguments = CALLS.stream().map(call -> arguments(lists, call)).toList();
    for (FunctionIdentifier function : Scala.list(registry.listFunction())) {
      String name = function.funcName();
      if (ours.contains(name) || NOT_EXERCISED.containsKey(name)) {
        continue;
      }
      if (Pattern.compile("(?i)\\b" + Pattern.quote(name) + "\\((\\w+, )?array\\(")
          .matcher(registry.lookupFunction(function).get().getExamples())
          .find()) {
        declaresLists.add(name);
      }
      for (int i = 0; i < CALLS.size(); i++) {
        String call = "`%s`(%s)".formatted(name, CALLS.get(i));
        Expression built = build(registry, function, arguments.get(i));
        String sql = built instanceof WindowFunction ? call + " OVER (ORDER BY id)" : call;
        if (built instanceof ExpectsInputTypes typed && takesAList(typed)) {
          declaresLists.add(name);
        }
        if (built != null && compare(softly, sql, lists, arrays)) {
          exercised.add(name);
        }
      }
    }
    softly.assertAll();
    assertThat(exercised).hasSizeGreaterThan(80).containsAll(declaresLists);
  }

  private static List<Expression> arguments(Dataset<Row> table, String call) {
    try {
      return Trees.children(
              table.sparkSession().sessionState().sqlParser().parseExpression("f(" + call + ")"))
          .stream()
          .map(
              each ->
                  each instanceof LambdaFunction
                      ? each
                      : Trees.unaliased(
                          table
                              .selectExpr(each.sql())
                              .queryExecution()
                              .analyzed()
                              .expressions()
                              .head()))
          .toList();
    } catch (ParseException e) {
      throw new AssertionError(e);
    }
  }

  /** Null if the function plainly refuses the arguments, which spares most calls an analysis. */
  private static Expression build(
      FunctionRegistry registry, FunctionIdentifier function, List<Expression> arguments) {
    try {
      Expression call = (Expression) registry.lookupFunction(function, Scala.seq(arguments));
      if (arguments.stream().anyMatch(LambdaFunction.class::isInstance)) {
        return call instanceof HigherOrderFunction ? call : null;
      }
      boolean mayBeCoerced =
          call instanceof InheritAnalysisRules
              || call instanceof ComplexTypeMergingExpression
              || call.prettyName().contains("percentile");
      return mayBeCoerced
              || call.checkInputDataTypes().isSuccess()
              || (call instanceof ExpectsInputTypes typed && takesAList(typed))
          ? call
          : null;
    } catch (Exception | AssertionError refused) {
      return null;
    }
  }

  private static boolean takesAList(ExpectsInputTypes call) {
    return call.inputTypes().exists(type -> type.simpleString().contains("array"));
  }

  /** Whether the call works on lists. */
  private static boolean compare(
      SoftAssertions softly, String sql, Dataset<Row> lists, Dataset<Row> arrays) {
    List<String> expected;
    try {
      expected = TestSpark.lines(lists.selectExpr(sql));
    } catch (Exception | AssertionError refused) {
      return false;
    }
    softly.check(
        () -> {
          Dataset<Row> result = arrays.selectExpr(sql);
          List<InternalRow> rows = List.of(result.queryExecution().executedPlan().executeCollect());
          Expression check =
              SizeCheck.of(sql, new BoundReference(0, result.schema(), true), result.schema());
          softly
              .assertThatCode(
                  () -> rows.forEach(row -> check.eval(new GenericInternalRow(new Object[] {row}))))
              .doesNotThrowAnyException();
          if (!sql.matches("`(typeof|shuffle|mode)`.*")) {
            softly.assertThat(TestSpark.lines(result)).as(sql).isEqualTo(expected);
          }
        });
    return true;
  }
}
