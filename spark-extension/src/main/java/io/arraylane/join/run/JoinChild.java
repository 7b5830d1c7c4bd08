package io.arraylane.join.run;

import io.arraylane.interop.Trees;
import io.arraylane.join.plan.SideEstimate;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.StoredInput;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** An input of the join that has not been computed. On the driver. */
public record JoinChild(SparkPlan plan, JoinSide side, RDD<InternalRow> rows) {
  public static JoinChild of(SparkPlan plan, JoinSide side, boolean inBatches) {
    return new JoinChild(plan, side, side.rows(plan, inBatches));
  }

  public SideEstimate estimate() {
    return new SideEstimate(
        StoredInput.estimatedBytes(plan), rows.getNumPartitions(), side.hasNarrowPayload());
  }

  public int buckets(Cluster cluster) {
    return cluster.bucketsFor(estimate().bytes(), rows.getNumPartitions());
  }

  /** Whether it is much likelier than the other to turn out small. */
  public boolean seemsSmallerThan(JoinChild other) {
    // An estimate also varies with the columns read, which says little beside their embeddings.
    return 4 * guessedBytes() < other.guessedBytes();
  }

  private double guessedBytes() {
    boolean isFiltered =
        StoredInput.logicalPlan(plan)
            .filter(logical -> logical.exists(JoinChild::dropsRows))
            .isPresent();
    return estimate().bytes() / (isFiltered ? 16 : 1);
  }

  private static boolean dropsRows(LogicalPlan node) {
    return node instanceof Filter filter
        && !Trees.conjuncts(filter.condition()).stream().allMatch(IsNotNull.class::isInstance);
  }
}
