package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.DeclinedScore;
import io.arraylane.plan.NearestJoin;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Where Spark runs a join over a score, makes EXPLAIN show beside that score why our join was not
 * used.
 */
final class ExplainDeclinedJoins {
  private static final TreeNodeTag<String> REASON = new TreeNodeTag<>("arraylane.declined");
  private static final String NO_FORM =
      "nothing limits the pairs by this score; join ON nearest_by(score, k), or on a threshold that AND joins to any other conditions";

  private ExplainDeclinedJoins() {}

  /**
   * Keeps the first reason given for a join. It comes from the highest operator, which saw most of
   * the query.
   */
  static LogicalPlan note(Join join, String reason) {
    if (join.getTagValue(REASON).isEmpty()) {
      join.setTagValue(REASON, reason);
    }
    return join;
  }

  static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                Trees.mapExpressions(node, root -> Trees.up(root, each -> explained(node, each)))));
  }

  /**
   * Removes earlier notes, since Spark optimises a subquery alone, and then again within its query.
   */
  static LogicalPlan withoutNotes(LogicalPlan plan) {
    return plan.transformAllExpressions(
        Scala.total(each -> each instanceof DeclinedScore note ? note.child(0) : each));
  }

  private static Expression explained(LogicalPlan node, Expression call) {
    if (!PairScore.isScore(call) || node instanceof NearestJoin) {
      return call;
    }
    return joinScoredBy(node, call)
        .<Expression>map(
            join ->
                new DeclinedScore(call, Scala.optional(join.getTagValue(REASON)).orElse(NO_FORM)))
        .orElse(call);
  }

  /** The join at or below the node that the call takes one vector from each side of. */
  private static Optional<Join> joinScoredBy(LogicalPlan node, Expression call) {
    if (node instanceof Join join
        && PairScore.across(call, join.left(), join.right()).isPresent()) {
      return Optional.of(join);
    }
    return Scala.list(node.children()).stream()
        .filter(input -> Expressions.isOf(call, input))
        .findFirst()
        .flatMap(
            input ->
                joinScoredBy(
                    input,
                    input instanceof Project project ? Expressions.below(project, call) : call));
  }
}
