package io.arraylane.compat;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterHandler;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.internal.SQLConf;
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

  /** The text with values for its parameter markers. Only Spark 4.1 and later bind them as text. */
  public static String bindParameters(String text, Object parameters) {
    return SQLConf.get().legacyParameterSubstitutionConstantsOnly()
        ? text
        : ParameterHandler.substituteParameters(text, (ParameterContext) parameters)._1();
  }
}
