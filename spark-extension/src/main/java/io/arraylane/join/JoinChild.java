package io.arraylane.join;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/** An input of the join before it has run, and what can be guessed of it. On the driver. */
final class JoinChild {
  final JoinSide side;
  final RDD<InternalRow> rows;

  private final Optional<LogicalPlan> logical;

  JoinChild(SparkPlan plan, JoinSide side, boolean inBatches) {
    this.side = side;
    rows = side.rows(plan, inBatches);
    logical =
        Scala.optional(plan.find(node -> node.logicalLink().isDefined()))
            .map(node -> node.logicalLink().get());
  }

  /** Spark's estimate, which ignores filters and takes a list for one element. Never relied on. */
  double estimatedBytes() {
    return logical.map(plan -> plan.stats().sizeInBytes().toDouble()).orElse(Double.MAX_VALUE);
  }

  /** Whether it is much likelier than the other to turn out small. */
  boolean seemsSmallerThan(JoinChild other) {
    // An estimate also varies with the columns read, which says little beside their embeddings.
    return 4 * guessedBytes() < other.guessedBytes();
  }

  private double guessedBytes() {
    boolean isFiltered = logical.filter(plan -> plan.exists(JoinChild::dropsRows)).isPresent();
    return estimatedBytes() / (isFiltered ? 16 : 1);
  }

  private static boolean dropsRows(LogicalPlan node) {
    return node instanceof Filter filter
        && !Trees.conjuncts(filter.condition()).stream().allMatch(IsNotNull.class::isInstance);
  }
}
