package io.arraylane.shim;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.Token;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Function2;
import scala.collection.mutable.Buffer;

/** Spark's SQL parsers. */
public final class Parsers {
  private Parsers() {}

  /**
   * By the parser of the session that is analysing, which knows our syntax if the extension is on.
   */
  public static DataType parseDataType(String text) {
    try {
      return SparkSession.active().sessionState().sqlParser().parseDataType(text);
    } catch (ParseException e) {
      throw Errors.rethrow(e);
    }
  }

  /** The types of a SQL function's parameters, or of the columns that it returns. */
  public static StructType parseParameters(String text) {
    try {
      return SparkSession.active().sessionState().sqlParser().parseRoutineParam(text);
    } catch (ParseException e) {
      throw Errors.rethrow(e);
    }
  }

  /**
   * Injects a parser right over Spark's own, below those of all extensions, whatever their order.
   */
  public static void injectInnermost(
      SparkSessionExtensions extensions,
      Function2<SparkSession, ParserInterface, ParserInterface> builder) {
    @SuppressWarnings("unchecked")
    Buffer<Object> builders =
        (Buffer<Object>) Members.read(extensions, SparkSessionExtensions.class, "parserBuilders");
    builders.prepend(builder);
  }

  /** The same syntax error with another hint. Spark 4.0's constructor also takes where it ends. */
  public static ParseException withHint(ParseException error, String hint) {
    Map<String, String> parameters = new HashMap<>(error.getMessageParameters());
    parameters.put("hint", hint);
    List<Object> arguments = new ArrayList<>(List.of(error.command(), error.start()));
    if (Members.has(ParseException.class, "stop")) {
      arguments.add(Members.call(error, "stop"));
    }
    arguments.addAll(List.of(error.getCondition(), Scala.map(parameters), error.getQueryContext()));
    try {
      return ConstructorUtils.invokeConstructor(ParseException.class, arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Arraylane does not know this Spark's syntax errors", e);
    }
  }

  // By name, since the numbers of token types change from one Spark to the next.
  public static boolean isInteger(Token token) {
    return kind(token).equals("INTEGER_VALUE");
  }

  /** Whether it is a name, quoted or not, that is no keyword. */
  public static boolean isName(Token token) {
    return kind(token).endsWith("IDENTIFIER");
  }

  private static String kind(Token token) {
    return String.valueOf(SqlBaseLexer.VOCABULARY.getSymbolicName(token.getType()));
  }

  /** Whether the parser, and not the analyzer, binds parameter markers. */
  public static boolean bindsParametersAsText() {
    return Arrays.stream(ParserInterface.class.getMethods())
        .anyMatch(method -> method.getName().equals("parsePlanWithParameters"));
  }
}
