package io.arraylane.analysis.size;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.SizeProperties;
import io.arraylane.type.stored.StoredSizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataType;

/** The sizes that an operator's rows have, where Spark's own output of it does not say so. */
public final class ClaimedOutput {
  private ClaimedOutput() {}

  /** The columns of a resolved plan, with their own ids. */
  public static List<Attribute> of(LogicalPlan plan) {
    List<Attribute> columns = Trees.output(plan);
    if (columns.stream().allMatch(column -> Nesting.parts(column.dataType()).isEmpty())) {
      return columns;
    } else if (plan instanceof Union) {
      List<List<DataType>> branches =
          Scala.list(plan.children()).stream()
              .map(branch -> of(branch).stream().map(Attribute::dataType).toList())
              .toList();
      return common(columns, branches);
    } else if (plan instanceof HiveTableRelation
        || (plan instanceof DataSourceV2Relation && !FileHints.areBareFiles(plan))) {
      // Spark compares these relations' own types with their tables'.
      SizeProperties properties = SizeProperties.ofRowsIn(plan);
      return columns.stream()
          .map(column -> withSizes(column, properties.restore(Trees.field(column))))
          .toList();
    }
    return columns;
  }

  /** A table's column, with the sizes that were declared for it. */
  public static Attribute declared(Attribute column) {
    return withSizes(column, StoredSizes.restore(Trees.field(column)));
  }

  /** The plan under a projection that shows its sizes, if it needs one. */
  static LogicalPlan shown(LogicalPlan plan) {
    if (!(plan instanceof Union
            || plan instanceof HiveTableRelation
            || plan instanceof DataSourceV2Relation)
        || !plan.resolved()) {
      return plan;
    }
    List<Attribute> claimed = of(plan);
    return Trees.mapColumns(plan, (i, column) -> claimed.get(i));
  }

  /** Each column with the sizes that all sources have at its position. */
  static List<Attribute> common(List<Attribute> columns, List<List<DataType>> sources) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> {
              List<DataType> types = sources.stream().map(source -> source.get(i)).toList();
              return types.stream().anyMatch(Sizes::any)
                  ? withSizes(columns.get(i), Sizes.common(types, columns.get(i).dataType()))
                  : columns.get(i);
            })
        .toList();
  }

  public static Attribute withSizes(Attribute column, DataType template) {
    return Sizes.same(template, column.dataType())
        ? column
        : column.withDataType(Sizes.copy(template, column.dataType()));
  }

  /** The node with each reference to one of {@code columns} given that column's sizes. */
  public static LogicalPlan retype(LogicalPlan node, List<Attribute> columns) {
    Map<ExprId, DataType> types = new HashMap<>();
    columns.forEach(column -> types.put(column.exprId(), column.dataType()));
    return Trees.mapExpressions(
        node,
        root ->
            Trees.up(
                root,
                each ->
                    each instanceof AttributeReference column && types.containsKey(column.exprId())
                        ? withSizes(column, types.get(column.exprId()))
                        : each));
  }
}
