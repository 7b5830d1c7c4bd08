package io.arraylane.planning;

import io.arraylane.interop.Trees;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;

/** Gives rows to the operators that would otherwise take batches, and go wrong with them. */
final class HandOverRows {
  private HandOverRows() {}

  static SparkPlan rewrite(SparkPlan node) {
    return node.supportsColumnar() && losesItsPartitioning(node)
        ? node.mapChildren(HandOverRows::asRows)
        : node;
  }

  /** Before Spark 4.3, a union of batches joins its inputs end to end, whatever it claims. */
  private static boolean losesItsPartitioning(SparkPlan node) {
    return node instanceof UnionExec && !(node.outputPartitioning() instanceof UnknownPartitioning);
  }

  /** Spark puts its own transition below a projection, and generates one loop for both. */
  private static SparkPlan asRows(SparkPlan batches) {
    return new ProjectExec(Trees.named(Trees.output(batches)), batches);
  }
}
