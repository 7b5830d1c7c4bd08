package io.arraylane.planning;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.join.ArraylaneNearestJoinExec;
import io.arraylane.plan.NearestJoin;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Plans our join together with the projection above it, so that it carries no vector without need.
 */
public final class NearestJoinStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Project project && project.child() instanceof NearestJoin join) {
      List<Expression> columns =
          Trees.expressions(project.projectList()).stream().map(join::withScore).toList();
      List<Attribute> needed =
          Trees.output(join).stream()
              .filter(
                  column -> columns.stream().anyMatch(each -> each.references().contains(column)))
              .toList();
      return Scala.seqOf(new ProjectExec(Trees.named(columns), operator(join, Scala.seq(needed))));
    }
    return plan instanceof NearestJoin join
        ? Scala.seqOf(operator(join, join.output()))
        : Scala.seqOf();
  }

  private SparkPlan operator(NearestJoin join, Seq<Attribute> output) {
    return new ArraylaneNearestJoinExec(
        join.search,
        join.leftInput,
        join.rightInput,
        join.conditions,
        join.value,
        join.score,
        output,
        planLater(join.left),
        planLater(join.right));
  }
}
