package io.arraylane.analysis.size;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/** Where the columns come from, in the operators that hold their output's types themselves. */
final class ColumnSources {
  private final Map<Long, List<DataType>> commonTables = new HashMap<>();

  /**
   * The types of each kind of row that the node gives, or none for any other operator. Ask for
   * every resolved node from the leaves up, so that a common table is seen before it is used.
   */
  List<List<DataType>> of(LogicalPlan node, Function<Expression, DataType> typeOf) {
    if (node instanceof CTERelationDef table) {
      commonTables.put(table.id(), Trees.output(table).stream().map(typeOf).toList());
    } else if (node instanceof CTERelationRef use && commonTables.containsKey(use.cteId())) {
      return List.of(commonTables.get(use.cteId()));
    } else if (node instanceof Expand expand) {
      return Scala.list(expand.projections()).stream()
          .map(row -> Scala.list(row).stream().map(typeOf).toList())
          .toList();
    }
    return List.of();
  }
}
