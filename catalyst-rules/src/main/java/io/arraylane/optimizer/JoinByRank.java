package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.function.NearestCondition;
import io.arraylane.function.PairScore;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import io.arraylane.search.Formula;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import io.arraylane.shim.NearestBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Turns {@code nearest_by} and Spark 4.2's {@code NEAREST k BY} into our join, before Spark
 * optimises them.
 */
public final class JoinByRank {
  private JoinByRank() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.JOIN()) && !NearestBy.isIn(plan)) {
      return plan;
    }
    return plan.transformUpWithSubqueries(
        Scala.total(
            node ->
                node instanceof Join join
                    ? marked(join)
                    : NearestBy.of(node).flatMap(by -> standard(node, by)).orElse(node)));
  }

  private static Optional<LogicalPlan> standard(LogicalPlan node, NearestBy by) {
    if (!Settings.columnar() || SubExprUtils.hasOuterReferences(node)) {
      return Optional.empty();
    }
    return PairScore.across(by.ranking(), by.left(), by.right())
        .map(
            vectors ->
                NearestJoin.replacing(
                    node,
                    new Search(
                        vectors.score(),
                        Goal.best(Ranking.best(by.k(), by.largestFirst()), Formula.SCORE),
                        isOuter(by.joinType())),
                    vectors,
                    List.of()));
  }

  private static LogicalPlan marked(Join join) {
    if (join.condition().isEmpty()
        || !Trees.contains(join.condition().get(), NearestCondition.class)) {
      return join;
    }
    List<Expression> others = new ArrayList<>(Trees.conjuncts(join.condition().get()));
    NearestCondition nearest =
        (NearestCondition)
            others.stream()
                .filter(NearestCondition.class::isInstance)
                .findFirst()
                .orElseThrow(() -> refusal("it must be joined to other conditions by AND"));
    others.remove(nearest);
    if (others.stream()
        .anyMatch(
            each -> Trees.contains(each, NearestCondition.class) || !ScoredJoins.isPlain(each))) {
      throw refusal("it may stand once, beside conditions without a subquery or a Python UDF");
    } else if (!(join.joinType() instanceof InnerLike) && !isOuter(join.joinType())) {
      throw refusal("the join must be inner or left outer, but is " + join.joinType().sql());
    } else if (join.right().isStreaming() || SubExprUtils.hasOuterReferences(join)) {
      throw refusal("the right side cannot be a stream, nor either side correlated");
    }
    PairScore.Across vectors =
        PairScore.across(nearest.child(0), join.left(), join.right())
            .orElseThrow(
                () ->
                    refusal("the score must be deterministic, and take one vector from each side"));
    // Spark's own functions give NaN where ours give NULL.
    others.add(new Not(new IsNaN(vectors.call())));
    Ranking ranking = Ranking.best(nearest.k(), vectors.score().metric().isSimilarity());
    return NearestJoin.replacing(
        join,
        new Search(vectors.score(), Goal.best(ranking, Formula.SCORE), isOuter(join.joinType())),
        vectors,
        others);
  }

  private static boolean isOuter(JoinType type) {
    return type.equals(Singletons.LEFT_OUTER);
  }

  private static RuntimeException refusal(String reason) {
    return Errors.atAnalysis(NearestCondition.NAME, reason);
  }
}
