package io.arraylane.analysis.size;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.cast.SizedTypeOf;
import io.arraylane.interop.Trees;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.TypeOf;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/**
 * Hands {@link SizeHints} to the calls that ask about a size, and whose values cannot depend on its
 * being true: {@code typeof} reads no row, and {@code length} counts each row's elements.
 */
final class ShowHints {
  private ShowHints() {}

  static LogicalPlan rewrite(LogicalPlan plan) {
    return asks(plan) ? SizeHints.rewrite(plan, ShowHints::answer) : plan;
  }

  private static boolean asks(LogicalPlan plan) {
    return !plan.analyzed()
        && (plan.children().exists(child -> asks(child))
            || plan.expressions()
                .exists(
                    root ->
                        Trees.any(
                            root,
                            node ->
                                node instanceof SubqueryExpression subquery
                                    ? asks(subquery.plan())
                                    : asks(node))));
  }

  private static boolean asks(Expression node) {
    boolean readsTypes =
        node instanceof Call call && call.function().input() == ArraylaneFunction.Input.TYPES;
    return (node instanceof TypeOf || readsTypes || node instanceof Length)
        && node.childrenResolved()
        && Nesting.holdsLists(node.children().head().dataType());
  }

  private static Expression answer(Expression node, SizeHints hints) {
    if (!asks(node)) {
      return node;
    }
    Expression argument = node.children().head();
    DataType hinted = hints.of(argument);
    if (Sizes.same(hinted, argument.dataType())) {
      return node;
    } else if (node instanceof Length) {
      // The next pass overloads it. Spark must be the one to find a subquery resolved.
      return hinted instanceof FixedArrayType
          ? Trees.mapChildren(node, list -> Relabel.to(hinted, list))
          : node;
    }
    return SizedTypeOf.of(Relabel.to(hinted, argument));
  }
}
