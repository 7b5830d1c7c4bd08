package io.arraylane.compat;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.types.DataType;

/** Spark's SQL parsers. */
public final class Parsers {
  private Parsers() {}

  /** The parser of the session that is analysing, which knows our syntax if the extension is on. */
  public static TypeParser ofActiveSession() {
    return text ->
        Scala.optional(SparkSession.getActiveSession())
            .map(session -> session.sessionState().sqlParser())
            .map(parser -> parse(parser, text))
            .orElseGet(() -> DataType.fromDDL(text));
  }

  /** Parses a type. */
  public interface TypeParser {
    DataType parseDataType(String text);
  }

  private static DataType parse(ParserInterface parser, String text) {
    try {
      return parser.parseDataType(text);
    } catch (ParseException e) {
      throw Errors.rethrow(e);
    }
  }
}
