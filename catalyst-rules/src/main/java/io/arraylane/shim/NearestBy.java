package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** The {@code NEAREST BY} join of Spark 4.2, read by position since we compile against 4.1. */
public record NearestBy(
    LogicalPlan left,
    LogicalPlan right,
    JoinType joinType,
    boolean isApproximate,
    int k,
    Expression ranking,
    boolean largestFirst) {
  private static final Optional<scala.Enumeration.Value> PATTERN =
      Scala.optional(
          TreePattern.values().find(pattern -> pattern.toString().equals("NEAREST_BY_JOIN")));

  /** A cheap check, which sees into subqueries. */
  public static boolean isIn(LogicalPlan plan) {
    return PATTERN.filter(plan::containsPattern).isPresent();
  }

  /**
   * Whether it is {@code min_by(value, order, k)} or {@code max_by}, which such a join is made of.
   */
  public static boolean isBestK(Expression function) {
    return function.nodeName().equals("MaxMinByK") && function.children().size() == 3;
  }

  /** For a function that {@link #isBestK}. */
  public static boolean keepsLargest(Expression function) {
    return switch (function.prettyName()) {
      case "max_by" -> true;
      case "min_by" -> false;
      default ->
          throw new LinkageError("Arraylane does not know this Spark's " + function.prettyName());
    };
  }

  public static Optional<NearestBy> of(LogicalPlan node) {
    if (!node.nodeName().equals("NearestByJoin") || node.productArity() != 7) {
      return Optional.empty();
    }
    return Optional.of(
        new NearestBy(
            node.children().head(),
            node.children().last(),
            (JoinType) node.productElement(2),
            (Boolean) node.productElement(3),
            (Integer) node.productElement(4),
            (Expression) node.productElement(5),
            node.productElement(6).toString().endsWith("Similarity")));
  }
}
