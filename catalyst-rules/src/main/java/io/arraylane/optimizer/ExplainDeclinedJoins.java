package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.NotSearched;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Makes EXPLAIN say, beside a score of the two sides of one of Spark's joins, why it is not ours.
 */
final class ExplainDeclinedJoins {
  private static final TreeNodeTag<String> REASON = new TreeNodeTag<>("arraylane.declined");
  private static final String NO_FORM =
      "nothing limits the pairs by this score; join ON nearest_by(score, k), or on a threshold that AND joins to any other conditions";

  private ExplainDeclinedJoins() {}

  /** The first reason stands, since it is of the fullest form that was tried. */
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

  /** A subquery is optimised alone, and then again within its query. */
  static LogicalPlan withoutNotes(LogicalPlan plan) {
    return plan.transformAllExpressions(
        Scala.total(each -> each instanceof NotSearched note ? note.child(0) : each));
  }

  private static Expression explained(LogicalPlan node, Expression call) {
    if (!PairScore.isScore(call) || node instanceof NearestJoin) {
      return call;
    }
    return joinScoredBy(node, call)
        .<Expression>map(
            join -> new NotSearched(call, Scala.optional(join.getTagValue(REASON)).orElse(NO_FORM)))
        .orElse(call);
  }

  /** The call is of the node's inputs. */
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
