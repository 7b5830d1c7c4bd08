package io.arraylane.analysis.registry;

import io.arraylane.function.join.NearestCondition;
import io.arraylane.shim.Registries;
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

  /** Whether our rules run in the session. */
  public static boolean hasExtension(SparkSession session) {
    // The rules register the functions as the analyzer is built.
    session.sessionState().analyzer();
    return session
        .sessionState()
        .functionRegistry()
        .lookupFunctionBuilder(Registries.builtIn(NearestCondition.NAME))
        .exists(builder -> builder instanceof CatalogueFunction ours && ours.claimsSizes());
  }
}
