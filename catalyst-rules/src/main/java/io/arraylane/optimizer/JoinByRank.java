package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.function.Verdict;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.function.join.Recall;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.function.join.ScoredValue;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.search.Ranking;
import io.arraylane.shim.NearestBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Turns {@code nearest_by}, Spark 4.2's {@code NEAREST k BY} and a limited LATERAL subquery into
 * our join, before Spark optimises them.
 */
public final class JoinByRank {
  private JoinByRank() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.JOIN())
        && !plan.containsPattern(TreePattern.LATERAL_JOIN())
        && !NearestBy.isIn(plan)) {
      return plan;
    }
    return plan.transformUpWithSubqueries(
        Scala.total(
            node ->
                hasNearestBy(node)
                    ? nearestBy(node)
                    : standardForm(node)
                        .filter(ours -> FileNames.allowAnywhereIn(plan, ours))
                        .orElse(node)));
  }

  /**
   * {@code NEAREST BY} and LATERAL. If this declines one, Spark rewrites it as a plain join, which
   * the later rules may still take.
   */
  private static Optional<LogicalPlan> standardForm(LogicalPlan node) {
    Optional<NearestBy> nearestBy = NearestBy.of(node);
    if ((nearestBy.isEmpty() && !(node instanceof LateralJoin))
        || !Settings.columnar()
        || SubExprUtils.hasOuterReferences(node)) {
      return Optional.empty();
    } else if (node instanceof LateralJoin lateral) {
      return JoinLaterally.rewrite(lateral);
    }
    NearestBy by = nearestBy.get();
    List<Expression> recall =
        by.isApproximate() ? List.of(new Recall(by.ranking(), Settings.recall())) : List.of();
    CandidatePairs candidates =
        new CandidatePairs(by.left(), by.right(), recall, isOuter(by.joinType()));
    return candidates
        .read(ScoreExpressions.expanded(by.ranking()))
        .map(
            value ->
                candidates.search(value, Ranking.best(by.k(), by.largestFirst())).inPlaceOf(node))
        .optional();
  }

  private static boolean hasNearestBy(LogicalPlan node) {
    return (node instanceof Join || node instanceof Filter)
        && node.expressions().exists(each -> Trees.contains(each, NearestCondition.class));
  }

  /** In {@code FROM a, b WHERE nearest_by(…)}, all of WHERE counts as the join's condition. */
  private static LogicalPlan nearestBy(LogicalPlan node) {
    if (node instanceof Join join) {
      return search(join, CandidatePairs.conditionsOf(join));
    }
    Filter filter = (Filter) node;
    ProjectionChain chain = ProjectionChain.from(filter.child());
    if (!(chain.base() instanceof Join join && join.joinType() instanceof InnerLike)) {
      throw refusal(
          "it must be the condition of a join, or stand in the WHERE of one inner join; move it into ON");
    }
    List<Expression> conditions = new ArrayList<>(CandidatePairs.conditionsOf(join));
    conditions.addAll(chain.filters());
    conditions.add(chain.inline().apply(filter.condition()));
    return chain.rebuild().apply(search(join, conditions));
  }

  private static LogicalPlan search(Join join, List<Expression> conditions) {
    List<Expression> others =
        new ArrayList<>(Trees.conjuncts(ScoreExpressions.expanded(Expressions.all(conditions))));
    NearestCondition nearest =
        (NearestCondition)
            others.stream()
                .filter(NearestCondition.class::isInstance)
                .findFirst()
                .orElseThrow(() -> refusal("it must be joined to other conditions by AND"));
    others.remove(nearest);
    if (others.stream().anyMatch(each -> Trees.contains(each, NearestCondition.class))) {
      throw refusal("it may stand only once in a join's condition");
    } else if (!(join.joinType() instanceof InnerLike) && !isOuter(join.joinType())) {
      throw refusal("the join must be inner or left outer, but is " + join.joinType().sql());
    } else if (join.right().isStreaming()
        || SubExprUtils.hasOuterReferences(join)
        || conditions.stream().anyMatch(SubExprUtils::containsOuter)) {
      throw refusal("the right side cannot be a stream, nor either side correlated");
    }
    ScoredValue value = directed(nearest.child(0), join);
    CandidatePairs candidates =
        new CandidatePairs(join.left(), join.right(), others, isOuter(join.joinType()))
            .withSidesFiltered()
            .evaluable()
            .orElseThrow(JoinByRank::refusal);
    return candidates
        .and(value.isNumber())
        .search(value, Ranking.best(nearest.k(), value.isSimilarity()))
        .inPlaceOf(join);
  }

  /** The value to rank by. It is refused unless it is certain which of its ends is the near one. */
  private static ScoredValue directed(Expression value, Join join) {
    List<Verdict<ScoredValue>> readings = ScoredValue.readings(value, join.left(), join.right());
    if (readings.isEmpty()) {
      throw refusal("the score must be deterministic, and take one vector from each side");
    }
    // A Python UDF may compute a vector, since Spark moves that into the vector's side.
    return ScoredValue.directed(readings)
        .require(
            scored ->
                Expressions.isEvaluable(
                    ScoreExpressions.replacing(
                        value, scored.vectors().call(), ScoreExpressions.literal(0))),
            CandidatePairs.NOT_EVALUABLE)
        .orElseThrow(JoinByRank::refusal);
  }

  private static boolean isOuter(JoinType type) {
    return type.equals(Singletons.LEFT_OUTER);
  }

  private static RuntimeException refusal(String reason) {
    return Errors.atAnalysis(NearestCondition.NAME, reason);
  }
}
