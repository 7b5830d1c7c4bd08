package io.arraylane.analysis;

import io.arraylane.compat.NamedRule;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Injects the parser, the functions and the rules that carry ARRAY(N) through Spark. */
public final class TypeRules {
  private TypeRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    CatalogueFunction.registerAsBuiltIn();
    extensions.injectResolutionRule(
        session -> {
          // The first hook that sees the session's own registry, and it precedes any lookup.
          CatalogueFunction.register(session, true);
          return new NamedRule<LogicalPlan>(TypeRules.class, plan -> plan);
        });
  }
}
