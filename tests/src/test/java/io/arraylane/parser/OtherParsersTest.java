package io.arraylane.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.ArraylaneExtensions;
import io.arraylane.interop.Errors;
import io.arraylane.testing.TestSpark;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our syntax beside each kind of parser that other extensions inject. */
class OtherParsersTest {
  private static final String SIZED =
      "SELECT typeof(CAST(array(id) AS FLOAT[1])), id FROM range(2)";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatRewritesText(boolean oursFirst) {
    SparkSession spark =
        beside(
            oursFirst,
            (next, text) ->
                parse(next, text.replace("PICK", "SELECT").replace("range(2)", "range(1)")));
    assertThat(TestSpark.lines(spark.sql(SIZED))).containsExactly("float[1] | 0");
    assertThat(TestSpark.lines(spark.sql("PICK typeof(NULL::INT[2])"))).containsExactly("int[2]");
    assertThatThrownBy(() -> spark.sql("SELECT NULL::INT[0]")).hasMessageContaining("from 1 to");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatRewritesPlans(boolean oursFirst) {
    SparkSession spark =
        beside(
            oursFirst,
            (next, text) -> new Offset(new Literal(1, DataTypes.IntegerType), parse(next, text)));
    assertThat(TestSpark.lines(spark.sql(SIZED))).containsExactly("float[1] | 1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneThatTakesAStatementForItself(boolean oursFirst) {
    SparkSession spark =
        beside(oursFirst, (next, text) -> parse(new SparkSqlParser(), "SET theirs = 1"));
    assertThat(TestSpark.lines(spark.sql("CREATE TABLE t (v INT[2])")))
        .containsExactly("theirs | 1");
  }

  @Test
  void oneThatPassesNothingOn() {
    SparkSession spark = beside(false, (next, text) -> parse(new SparkSqlParser(), text));
    assertThat(TestSpark.lines(spark.sql(SIZED))).containsExactly("float[1] | 0", "float[1] | 1");
    assertThat(TestSpark.lines(spark.sql("SELECT typeof(array(1)::INT[1])")))
        .containsExactly("int[1]");
  }

  @Test
  void oneThatDropsParameters() {
    SparkSession spark = beside(false, OtherParsersTest::parse);
    assertThat(
            TestSpark.lines(spark.sql("SELECT :v::INT[2]", Map.<String, Object>of("v", "[1, 2]"))))
        .containsExactly("[1, 2]");
  }

  private static SparkSession beside(
      boolean oursFirst, BiFunction<ParserInterface, String, LogicalPlan> theirs) {
    return TestSpark.builder()
        .withExtensions(
            extensions -> {
              if (oursFirst) {
                new ArraylaneExtensions().apply(extensions);
              }
              extensions.injectParser(
                  (session, next) ->
                      new SparkSqlParser() {
                        @Override
                        public LogicalPlan parsePlanWithParameters(
                            String text, ParameterContext unused) {
                          return theirs.apply(next, text);
                        }
                      });
              if (!oursFirst) {
                new ArraylaneExtensions().apply(extensions);
              }
              return scala.runtime.BoxedUnit.UNIT;
            })
        .create();
  }

  private static LogicalPlan parse(ParserInterface parser, String text) {
    try {
      return parser.parsePlan(text);
    } catch (ParseException e) {
      throw Errors.rethrow(e);
    }
  }
}
