package io.arraylane.analysis;

import org.apache.spark.sql.SparkSession;

/** Adds the functions to a session that was started without the extension. */
public final class LateRegistration {
  private LateRegistration() {}

  /**
   * Without our rules the functions check sizes but return plain lists. A session that has the
   * extension is left as it is.
   */
  public static void register(SparkSession session) {
    CatalogueFunction.registerAsBuiltIn();
    CatalogueFunction.register(session, false);
  }
}
