package io.arraylane.call;

import io.arraylane.interop.PlaceholderNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Stands for a match's rank in a projection directly above a join on {@code nearest_by}, and
 * carries {@code per} and {@code distinct_by}. The join stays one of Spark's own throughout
 * analysis. Once it has become a {@link NearestJoin}, {@link #rewrite} hands all three to it.
 */
public final class MatchRank extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  private final int perCount;
  private final boolean isOuter;
  private final boolean isRead;

  /**
   * @param groups the right columns of {@code per}, and then those of {@code distinct_by}
   * @param isRead false where the result has no rank, so that the join need not compute it
   */
  MatchRank(List<Expression> groups, int perCount, boolean isOuter, boolean isRead) {
    super(groups, perCount, isOuter, isRead);
    this.perCount = perCount;
    this.isOuter = isOuter;
    this.isRead = isRead;
  }

  /** To follow {@link JoinByRank}. */
  public static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformUpWithSubqueries(
        Scala.total(node -> node instanceof Project project ? resolve(project) : node));
  }

  /**
   * It need not be the last column, since Spark appends those that a later filter or sort needs.
   */
  private static LogicalPlan resolve(Project project) {
    for (Expression column : Trees.expressions(project.projectList())) {
      if (column instanceof Alias own && own.child() instanceof MatchRank rank) {
        return rank.resolveIn(project, own);
      }
    }
    return project;
  }

  private LogicalPlan resolveIn(Project project, Alias own) {
    // Under the same name, Spark would remove the alias that keeps two copies of this join apart.
    Attribute rank = own.toAttribute().newInstance().withName("_" + own.name());
    List<Expression> columns = new ArrayList<>(Trees.expressions(project.projectList()));
    columns.set(
        columns.indexOf(own), Trees.mapChildren(own, marker -> isRead ? rank : Trees.literal(0)));
    return Terms.select(addedTo(project.child(), rank), columns);
  }

  private LogicalPlan addedTo(LogicalPlan plan, Attribute rank) {
    if (plan instanceof NearestJoin join) {
      NearestJoin grouped =
          join.withRightInput(
              join.rightInput
                  .withPer(childList().subList(0, perCount))
                  .withDistinctBy(childList().subList(perCount, childList().size())));
      return isRead ? grouped.withRank(rank) : grouped;
    }
    Project project = (Project) plan;
    List<Expression> columns = new ArrayList<>(Trees.expressions(project.projectList()));
    if (isRead) {
      columns.add(rank);
    }
    return Terms.select(addedTo(project.child(), rank), columns);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new MatchRank(replacements, perCount, isOuter, isRead);
  }

  @Override
  public DataType dataType() {
    return DataTypes.IntegerType;
  }

  @Override
  public boolean nullable() {
    return isOuter;
  }
}
