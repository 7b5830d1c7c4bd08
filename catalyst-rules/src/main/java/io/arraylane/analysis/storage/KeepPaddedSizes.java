package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.ClaimedOutput;
import io.arraylane.analysis.size.ResolveSizes;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Relabel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;

/**
 * Keeps the size of {@code CHAR(2)[3]}. After resolution, Spark pads a table's CHAR values in a
 * projection that builds each list anew, and retypes all that is above it.
 */
public final class KeepPaddedSizes {
  private KeepPaddedSizes() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    if (plan.analyzed() || !plan.exists(node -> !relabel(node).fastEquals(node))) {
      return plan;
    }
    return ResolveSizes.rewrite(
        plan.resolveOperatorsUp(Scala.total(KeepPaddedSizes::relabel)),
        UnaryOperator.identity(),
        UnaryOperator.identity());
  }

  private static LogicalPlan relabel(LogicalPlan node) {
    if (!(node instanceof Project project)
        || !project.child().children().isEmpty()
        || !project.projectList().exists(each -> each instanceof Alias)
        || !project.resolved()
        || project.projectList().size() != project.child().output().size()) {
      return node;
    }
    List<Attribute> stored = Trees.output(project.child());
    List<Expression> columns = new ArrayList<>(Trees.expressions(project.projectList()));
    for (int i = 0; i < columns.size(); i++) {
      if (isPadded(columns.get(i), stored.get(i))) {
        DataType claimed = ClaimedOutput.of(project.child()).get(i).dataType();
        columns.set(i, Trees.mapChildren(columns.get(i), value -> Relabel.to(claimed, value)));
      }
    }
    return columns.equals(Trees.expressions(project.projectList()))
        ? node
        : new Project(Trees.named(columns), project.child());
  }

  private static boolean isPadded(Expression column, Attribute stored) {
    return column instanceof Alias alias
        && CharVarcharUtils.getRawTypeString(alias.metadata()).isDefined()
        && alias
            .child()
            .semanticEquals(
                CharVarcharUtils.addPaddingForScan(stored.withMetadata(alias.metadata())));
  }
}
