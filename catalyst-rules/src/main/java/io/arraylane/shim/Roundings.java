package io.arraylane.shim;

import org.apache.spark.sql.catalyst.expressions.UnaryExpression;

/** Spark's {@code ceil} and {@code floor}, which can overflow with an error only since 4.3. */
public final class Roundings {
  private static final String FAILS = "failOnError";

  private Roundings() {}

  public static boolean failsOnOverflow(UnaryExpression ceilOrFloor) {
    return Members.has(ceilOrFloor.getClass(), FAILS) && (Boolean) Members.call(ceilOrFloor, FAILS);
  }
}
