package io.arraylane.planning;

import org.apache.spark.sql.execution.SparkPlan;

/**
 * How an operator says that its rows are partitioned and sorted. Spark has left out shuffles and
 * sorts on the strength of it before our rules run, and a union asks again as it executes, so no
 * rewrite may change it.
 */
final class Arrangement {
  private Arrangement() {}

  static boolean isKept(SparkPlan original, SparkPlan rewritten) {
    return rewritten.fastEquals(original)
        || (rewritten.outputPartitioning().equals(original.outputPartitioning())
            && rewritten.outputOrdering().equals(original.outputOrdering()));
  }
}
