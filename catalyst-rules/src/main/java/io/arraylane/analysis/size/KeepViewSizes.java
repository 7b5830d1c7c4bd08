package io.arraylane.analysis.size;

import io.arraylane.interop.Trees;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.GetViewColumnByNameAndOrdinal;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UpCast;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.DataType;

/** Spark casts a view's columns to its stored schema. Their sizes come from the query instead. */
public final class KeepViewSizes {
  private static final TreeNodeTag<Boolean> VIEW_COLUMNS =
      new TreeNodeTag<>("arraylane.viewColumns");

  private KeepViewSizes() {}

  /** Before the query is resolved. Casts to plain lists, so that reading a view checks no row. */
  public static LogicalPlan mark(LogicalPlan node) {
    if (!(node instanceof Project)
        || !node.expressions()
            .exists(column -> Trees.contains(column, GetViewColumnByNameAndOrdinal.class))) {
      return node;
    }
    LogicalPlan plain =
        mapValues(
            node,
            value ->
                value instanceof Cast || value instanceof UpCast
                    ? Trees.mapFields(value, DataType.class, Sizes::erase)
                    : value);
    plain.setTagValue(VIEW_COLUMNS, true);
    return plain;
  }

  static LogicalPlan restore(LogicalPlan node) {
    return node.getTagValue(VIEW_COLUMNS).isEmpty()
        ? node
        : mapValues(
            node,
            value ->
                value instanceof Cast cast && cast.resolved()
                    ? Relabel.to(cast.child().dataType(), cast)
                    : value);
  }

  private static LogicalPlan mapValues(LogicalPlan columns, UnaryOperator<Expression> change) {
    return Trees.mapExpressions(columns, column -> Trees.mapChildren(column, change));
  }
}
