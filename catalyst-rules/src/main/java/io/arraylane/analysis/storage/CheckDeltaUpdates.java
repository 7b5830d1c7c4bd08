package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.ClaimedOutput;
import io.arraylane.function.SizeCheck;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * Checks the values that Delta's UPDATE and MERGE assign. They never become one of Spark's writes,
 * and Delta may be absent, so its nodes are known by name and their fields by position.
 */
public final class CheckDeltaUpdates {
  private CheckDeltaUpdates() {}

  /** For a node whose children are resolved. The first is the target. */
  @SuppressWarnings("unchecked")
  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node.nodeName().equals("DeltaUpdateTable") && node.resolved()) {
      Seq<Expression> columns =
          (Seq<Expression>)
              ClaimedOutput.retype(node, ClaimedOutput.of(unaliased(node.children().head())))
                  .productElement(1);
      Seq<Expression> values = (Seq<Expression>) node.productElement(2);
      Seq<Expression> checked =
          Scala.seq(
              IntStream.range(0, values.size())
                  .mapToObj(i -> check(columns.apply(i), values.apply(i)))
                  .toList());
      return checked.equals(values)
          ? node
          : Trees.mapFields(node, Seq.class, field -> field.equals(values) ? checked : field);
    } else if (node.nodeName().equals("DeltaMergeInto")) {
      LogicalPlan target =
          new Project(
              Trees.named(ClaimedOutput.of(unaliased(node.children().head()))),
              node.children().head());
      return Trees.mapExpressions(
          node,
          clause ->
              Trees.up(
                  clause,
                  each ->
                      each.nodeName().equals("DeltaMergeAction")
                          ? checkAction(each, target)
                          : each));
    }
    return node;
  }

  @SuppressWarnings("unchecked")
  private static Expression checkAction(Expression action, LogicalPlan target) {
    return Scala.optional(
            target.resolve((Seq<String>) action.productElement(0), SQLConf.get().resolver()))
        .map(column -> Trees.mapChildren(action, value -> check((Expression) column, value)))
        .orElse(action);
  }

  private static LogicalPlan unaliased(LogicalPlan table) {
    return table instanceof SubqueryAlias alias ? unaliased(alias.child()) : table;
  }

  private static Expression check(Expression column, Expression value) {
    DataType declared = column.dataType();
    Expression bare = value instanceof Relabel erased ? erased.child(0) : value;
    boolean isChecked =
        SizeCheck.checkedBy(bare).isPresent()
            && bare.resolved()
            && Sizes.same(bare.dataType(), Sizes.copy(declared, bare.dataType()));
    return !Sizes.any(declared) || !value.resolved() || isChecked
        ? value
        : SizeCheck.of("column " + Trees.unaliased(column).sql(), value, declared);
  }
}
