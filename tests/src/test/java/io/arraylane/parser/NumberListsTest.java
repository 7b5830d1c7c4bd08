package io.arraylane.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arraylane.interop.Scala;
import io.arraylane.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long list of numbers parses to what Spark's own parser gives. */
class NumberListsTest {
  private static final String NUMBERS =
      "0.5F, -1.25f,3, -2147483648 ,\n 2147483648, -0.0, -0F, 1e-5, -2.5E+3D, 7d, 0.10, 007, 1e2F,"
              .repeat(4)
          + " 12345678901234567890";
  private static final SparkSession SPARK = TestSpark.newSession();

  private final ParserInterface ours = SPARK.sessionState().sqlParser();
  private final ParserInterface sparks = new SparkSqlParser();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array_norm(array(#))",
        "array_distance(ARRAY ( -1, #\n), Array(#)) + later",
        "array_norm(array(array(#), array(#))[0]) + 'array(#)' /* array(#) */"
      })
  void joinsAList(String pattern) throws ParseException {
    String text = pattern.replace("#", NUMBERS);
    Expression parsed = ours.parseExpression(text);
    Expression expected = sparks.parseExpression(text);
    assertThat((Object) parsed).isEqualTo(expected);
    assertThat(positions(parsed, false)).isEqualTo(positions(expected, false));
    assertThat(positions(parsed, true).stream().distinct().count()).isLessThan(5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array_norm(array(#, x))",
        "array_norm(array(#, 1L))",
        "array_norm(array(#, 1 - 2))",
        "array_norm(array(#, - 2))",
        "array_norm(array(#, 1.))",
        "array_norm(array(# /* note */))",
        "array_norm(db.array(#))",
        "array_norm(my_array(#))",
        "array_norm(array(#) OVER ())",
        "array_norm(array(#) IGNORE NULLS)",
        "'😀' || array_norm(array(#))",
        "size(array(#))"
      })
  void leavesAnyOther(String pattern) throws ParseException {
    String text = pattern.replace("#", NUMBERS);
    Expression parsed = ours.parseExpression(text);
    Expression expected = sparks.parseExpression(text);
    assertThat((Object) parsed).isEqualTo(expected);
    assertThat(positions(parsed, true)).isEqualTo(positions(expected, true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT array_norm(array(#, 1e39F))",
        "SELECT array_norm(array(#,))",
        "SELECT array_norm(array(#)) FROM t t t",
        "SELECT array_norm(array(#)) /* open"
      })
  void givesSparksErrors(String pattern) {
    String text = pattern.replace("#", NUMBERS);
    assertThat(catchThrowable(() -> ours.parsePlan(text)))
        .hasMessage(catchThrowable(() -> sparks.parsePlan(text)).getMessage());
  }

  @Test
  void worksBesideSizesAndParameters() {
    String ones = "1F" + ", 1F".repeat(99);
    String sql = "SELECT array_norm(array(%s)::FLOAT[100]) + %s";
    assertThat(TestSpark.lines(SPARK.sql(sql.formatted(ones, "1")))).containsExactly("11.0");
    assertThat(TestSpark.lines(SPARK.sql(sql.formatted(ones, "?"), new Object[] {2})))
        .containsExactly("12.0");
  }

  /** Where in the text the literals start, or else all other nodes. */
  private static List<String> positions(Expression node, boolean ofLiterals) {
    List<String> found = new ArrayList<>();
    if ((node instanceof Literal) == ofLiterals) {
      Origin at = node.origin();
      found.add(List.of(at.line(), at.startPosition(), at.startIndex(), at.stopIndex()).toString());
    }
    Scala.list(node.children()).forEach(child -> found.addAll(positions(child, ofLiterals)));
    return found;
  }
}
