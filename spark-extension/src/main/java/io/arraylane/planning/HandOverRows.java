package io.arraylane.planning;

import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Trees;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer;
import org.apache.spark.sql.internal.StaticSQLConf;

/**
 * Gives rows to the operators that would otherwise take batches, and go wrong with them.
 *
 * <p>Our batches are sized for the processor's cache, may be empty, and last only until the next.
 * That suits our operators and Spark's transition to rows. Others keep batches in a queue, or pass
 * them one for one to a Python function or into a cached table.
 */
final class HandOverRows {
  private HandOverRows() {}

  static SparkPlan rewrite(SparkPlan node) {
    if (!node.supportsColumnar() || node instanceof PlanNode) {
      return node;
    } else if (node instanceof UnionExec) {
      return claimsAPartitioning(node) ? node.mapChildren(HandOverRows::asRows) : node;
    }
    return node.mapChildren(child -> givesOurBatches(child) ? asRows(child) : child);
  }

  /** A plan cannot tell whether it will be cached, and only Spark's default cache takes rows. */
  static SparkPlan atRoot(SparkPlan root) {
    boolean cacheTakesRows =
        root.conf()
            .getConf(StaticSQLConf.SPARK_CACHE_SERIALIZER())
            .equals(DefaultCachedBatchSerializer.class.getName());
    return !cacheTakesRows && givesOurBatches(root) ? asRows(root) : root;
  }

  private static boolean givesOurBatches(SparkPlan node) {
    return node.supportsColumnar()
        && (node instanceof PlanNode
            || UseFastParquetReader.isOurScan(node)
            || node.children().exists(HandOverRows::givesOurBatches));
  }

  /** Before Spark 4.3, a union of batches joins its inputs end to end, whatever it claims. */
  private static boolean claimsAPartitioning(SparkPlan union) {
    return !(union.outputPartitioning() instanceof UnknownPartitioning);
  }

  /** Spark puts its own transition below a projection, and generates one loop for both. */
  private static SparkPlan asRows(SparkPlan batches) {
    return new ProjectExec(Trees.named(Trees.output(batches)), batches);
  }
}
