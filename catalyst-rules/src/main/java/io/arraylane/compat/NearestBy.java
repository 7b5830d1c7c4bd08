package io.arraylane.compat;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The {@code NEAREST BY} join of Spark 4.2, read by position since we compile against 4.1. */
public record NearestBy(
    LogicalPlan left,
    LogicalPlan right,
    JoinType joinType,
    int k,
    Expression ranking,
    boolean largestFirst) {
  public static Optional<NearestBy> of(LogicalPlan node) {
    if (!node.nodeName().equals("NearestByJoin") || node.productArity() != 7) {
      return Optional.empty();
    }
    return Optional.of(
        new NearestBy(
            node.children().head(),
            node.children().last(),
            (JoinType) node.productElement(2),
            (Integer) node.productElement(4),
            (Expression) node.productElement(5),
            node.productElement(6).toString().endsWith("Similarity")));
  }
}
