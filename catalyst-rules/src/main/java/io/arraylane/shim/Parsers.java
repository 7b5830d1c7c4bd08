package io.arraylane.shim;

import io.arraylane.interop.Errors;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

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

  /** Whether the parser, and not the analyzer, binds parameter markers. */
  public static boolean bindsParametersAsText() {
    return Arrays.stream(ParserInterface.class.getMethods())
        .anyMatch(method -> method.getName().equals("parsePlanWithParameters"));
  }
}
