package io.arraylane.analysis.advice;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.slf4j.LoggerFactory;

/**
 * {@code ORDER BY v <=> q} finds the nearest rows in pgvector. In Spark it is valid too, but sorts
 * by whether the lists are equal. This logs a warning, and leaves the plan as it is.
 */
public final class WarnOfSortByEquality {
  // A subquery may be analysed several times.
  private static final TreeNodeTag<Boolean> WARNED = new TreeNodeTag<>("arraylane.warned");

  private WarnOfSortByEquality() {}

  public static LogicalPlan check(LogicalPlan plan) {
    if (!plan.analyzed()
        && plan.containsAnyPattern(Scala.seqOf(TreePattern.SORT(), TreePattern.WINDOW()))) {
      Scala.list(plan.children()).forEach(WarnOfSortByEquality::check);
      for (Expression key : Scala.list(plan.expressions())) {
        if (key instanceof SortOrder order
            && order.resolved()
            && order.dataType() instanceof BooleanType) {
          warnOf(definition(order.child(), plan));
        }
      }
    }
    return plan;
  }

  /** The expression that a column stands for, through the aliases below the operator. */
  private static Expression definition(Expression key, LogicalPlan operator) {
    if (!(key instanceof Attribute column)) {
      return key;
    }
    for (LogicalPlan child : Scala.list(operator.children())) {
      if (child.outputSet().contains(column)) {
        Expression defined =
            Scala.list(child.expressions()).stream()
                .filter(
                    each -> each instanceof Alias alias && alias.exprId().equals(column.exprId()))
                .map(Trees::unaliased)
                .findFirst()
                .orElse(key);
        return definition(defined, child);
      }
    }
    return key;
  }

  private static void warnOf(Expression key) {
    if (key instanceof EqualNullSafe equality
        && equality.left().dataType() instanceof ArrayType list
        && (list.elementType() instanceof FloatType || list.elementType() instanceof DoubleType)
        && key.getTagValue(WARNED).isEmpty()) {
      key.setTagValue(WARNED, true);
      LoggerFactory.getLogger(WarnOfSortByEquality.class)
          .warn(
              "This query sorts by a <=> b on two lists of floats. In Spark that is true or false:"
                  + " whether the lists are equal. For the cosine distance, as in pgvector, write"
                  + " array_cosine_distance(a, b).");
    }
  }
}
