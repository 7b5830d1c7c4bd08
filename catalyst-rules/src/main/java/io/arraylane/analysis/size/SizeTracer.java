package io.arraylane.analysis.size;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.DataType;

/**
 * Carries sizes from a plan's leaves to its output, in one pass. A subclass says where they are
 * kept: {@link ResolveSizes} writes them into the plan's own types, and {@link UndeclaredSizes}
 * holds them beside the plan.
 */
abstract sealed class SizeTracer permits ResolveSizes, UndeclaredSizes {
  private final Map<Long, List<DataType>> commonTables = new HashMap<>();
  private final Deque<LogicalPlan> ancestors = new ArrayDeque<>();

  /** The type of a resolved expression, with the sizes that have been traced. */
  abstract DataType of(Expression value);

  /** Carries sizes through the expressions of an operator whose children are resolved. */
  abstract LogicalPlan visitExpressions(LogicalPlan node);

  /**
   * Then carries them to its output.
   *
   * @param sources the types of each kind of row that a union, a common table or an expansion
   *     gives. There are none for any other operator, or for one that is not resolved
   */
  abstract LogicalPlan visitOutput(LogicalPlan node, List<List<DataType>> sources);

  LogicalPlan visitChild(LogicalPlan child) {
    return visit(child);
  }

  final LogicalPlan visit(LogicalPlan original) {
    // A union has the ids of its first branch, which the next may share.
    List<List<DataType>> branches = new ArrayList<>();
    ancestors.push(original);
    LogicalPlan node =
        original.mapChildren(
            child -> {
              LogicalPlan visited = visitChild(child);
              if (original instanceof Union && visited.resolved()) {
                branches.add(output(visited));
              }
              return visited;
            });
    ancestors.pop();
    if (!node.childrenResolved()) {
      return node;
    }
    node = visitExpressions(node);
    return visitOutput(node, node.resolved() ? sources(node, branches) : List.of());
  }

  private List<List<DataType>> sources(LogicalPlan node, List<List<DataType>> branches) {
    if (node instanceof CTERelationDef table) {
      commonTables.put(table.id(), output(table));
    } else if (node instanceof CTERelationRef use && commonTables.containsKey(use.cteId())) {
      return List.of(commonTables.get(use.cteId()));
    } else if (node instanceof Expand expand) {
      return Scala.list(expand.projections()).stream()
          .map(row -> Scala.list(row).stream().map(this::of).toList())
          .toList();
    }
    return branches;
  }

  /** In {@link #visitChild}, the operators above the child, starting with its parent. */
  final Stream<LogicalPlan> ancestors() {
    return ancestors.stream();
  }

  final List<DataType> output(LogicalPlan plan) {
    return Trees.output(plan).stream().map(this::of).toList();
  }
}
