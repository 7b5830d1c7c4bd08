package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.CollapseProject;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.NestedColumnAliasing;
import org.apache.spark.sql.catalyst.optimizer.RemoveNoopOperators;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;

/** Drops the columns and fields that our joins leave unused, before Spark fixes what scans read. */
final class PruneJoinColumns {
  private static final int MOST_ROUNDS = 20;

  private PruneJoinColumns() {}

  static LogicalPlan rewrite(LogicalPlan plan) {
    LogicalPlan pruned = columns(plan);
    return SQLConf.get().nestedSchemaPruningEnabled()
        ? columns(pruned.transformDown(Scala.total(PruneJoinColumns::fields)))
        : pruned;
  }

  private static LogicalPlan columns(LogicalPlan plan) {
    LogicalPlan current = plan;
    for (int round = 0; round < MOST_ROUNDS; round++) {
      LogicalPlan pruned =
          RemoveNoopOperators.apply(CollapseProject.apply(ColumnPruning.apply(current)))
              .transformDown(Scala.total(RowIds::withoutUnusedColumns));
      if (pruned.fastEquals(current)) {
        break;
      }
      current = pruned;
    }
    return current;
  }

  /**
   * Selects a struct's used fields below our join. Spark does so only for the operators that it
   * knows.
   */
  private static LogicalPlan fields(LogicalPlan node) {
    if (!(node instanceof Project project && project.child() instanceof NearestJoin join)) {
      return node;
    }
    List<Expression> uses =
        Expressions.concat(Scala.list(node.expressions()), Scala.list(join.expressions()));
    return Scala.optional(
            NestedColumnAliasing.rewritePlanIfSubsetFieldsUsed(
                node, Scala.seq(uses), Scala.seqOf(join.score)))
        .map(Trees::withNullabilityOfInput)
        .orElse(node);
  }
}
