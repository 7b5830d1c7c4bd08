package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The subquery of dynamic partition pruning, whose constructor gains an option in Spark 4.3. */
public final class PruningSubqueries {
  private PruningSubqueries() {}

  /** Whether {@code key} is in the one column of {@code keys}, which runs as a query of its own. */
  public static Expression isAmong(Expression key, LogicalPlan keys) {
    Object[] given = {key, keys, keys.output(), Scala.seqOf(0), false, NamedExpression.newExprId()};
    Class<?> type = DynamicPruningSubquery.class;
    Object[] arguments = Arrays.copyOf(given, type.getConstructors()[0].getParameterCount());
    Arrays.fill(arguments, given.length, arguments.length, Scala.none());
    return (Expression) Members.create(keys, type.getName(), arguments);
  }
}
