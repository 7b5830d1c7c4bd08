package io.arraylane.analysis.size;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.cast.SizedTypeOf;
import io.arraylane.interop.Trees;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.TypeOf;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/**
 * The types that a plan's values would have if the sizes in files' metadata were true. Another
 * writer can make those false, so they never enter the plan's own types, where Spark or a function
 * could rely on them. They are traced from the files only when something asks.
 */
public final class SizeHints extends UndeclaredSizes {
  private SizeHints() {}

  /** The type of each column of a resolved plan, with its declared and its hinted sizes. */
  public static List<DataType> ofOutput(LogicalPlan plan) {
    SizeHints hints = new SizeHints();
    return hints.output(hints.visit(plan));
  }

  /**
   * Hands the hints to the calls that ask about a size, and whose values cannot depend on its being
   * true: {@code typeof} reads no row, and {@code length} counts each row's elements.
   */
  static LogicalPlan show(LogicalPlan plan) {
    return asks(plan) ? new SizeHints().visit(plan) : plan;
  }

  @Override
  DataType ofCall(Expression call) {
    return ifDeclared(call);
  }

  @Override
  DataType ofUnseen(Attribute column) {
    return StoredSizes.hinted(Trees.field(column));
  }

  @Override
  List<DataType> ofLeaf(LogicalPlan relation) {
    return Nesting.parts(FileHints.of(relation));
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

  @Override
  Expression change(Expression node) {
    if (!asks(node)) {
      return node;
    }
    Expression argument = node.children().head();
    DataType hinted = of(argument);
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
