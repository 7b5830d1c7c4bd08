package io.arraylane.analysis;

import org.apache.spark.sql.SparkSessionExtensions;

/** Injects the parser, the functions and the rules that carry ARRAY(N) through Spark. */
public final class TypeRules {
  private TypeRules() {}

  public static void inject(SparkSessionExtensions extensions) {}
}
