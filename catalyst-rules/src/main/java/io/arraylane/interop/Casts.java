package io.arraylane.interop;

import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** Spark's casts, as the session would make them. */
public final class Casts {
  private Casts() {}

  public static Cast of(Expression value, DataType type) {
    return inMode(value, type, EvalMode.fromSQLConf(SQLConf.get()));
  }

  public static Cast inMode(Expression value, DataType type, scala.Enumeration.Value mode) {
    return new Cast(value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), mode);
  }

  /** A cast in the same mode and time zone, with the same tags and place in the query. */
  public static Cast like(Cast cast, Expression value, DataType type) {
    Expression ofValue = Trees.mapFields(cast, Expression.class, old -> value);
    return (Cast) Trees.mapFields(ofValue, DataType.class, old -> type);
  }

  /** Whether the user wrote the cast, and not the analyzer. */
  public static boolean isExplicit(Cast cast) {
    return cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isDefined();
  }
}
