package io.arraylane.analysis.size;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import java.util.function.Function;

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
