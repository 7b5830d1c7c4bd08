package io.arraylane.interop;

import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** Calls of table functions, as Spark's parser makes them. */
public final class TableCalls {
  private TableCalls() {}

  /** A call by name, for the analyzer to look up. */
  public static LogicalPlan unresolved(Seq<String> name, Seq<Expression> arguments) {
    return UnresolvedTableValuedFunction$.MODULE$.apply(name, arguments, false);
  }

  /** The argument {@code TABLE(plan)}. */
  public static Expression table(LogicalPlan plan) {
    return new FunctionTableSubqueryArgumentExpression(
        plan,
        Scala.seqOf(),
        NamedExpression.newExprId(),
        Scala.seqOf(),
        false,
        Scala.seqOf(),
        Scala.seqOf());
  }
}
