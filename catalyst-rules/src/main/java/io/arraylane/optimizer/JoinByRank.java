package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.function.join.PairScore;
import io.arraylane.function.join.Recall;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import io.arraylane.shim.NearestBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Not;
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
                    : standard(node)
                        .filter(ours -> FileNames.allowAnywhereIn(plan, ours))
                        .orElse(node)));
  }

  /** Spark can run these itself. It makes plain joins of them, for the later rules to judge. */
  private static Optional<LogicalPlan> standard(LogicalPlan node) {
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
    return ScoredValue.exact(Expressions.expanded(by.ranking()), by.left(), by.right())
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
        new ArrayList<>(Trees.conjuncts(Expressions.expanded(Expressions.all(conditions))));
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
        orRefuse(
            new CandidatePairs(join.left(), join.right(), others, isOuter(join.joinType()))
                .withSidesFiltered()
                .evaluable());
    return withNumbersOnly(candidates, value)
        .search(value, Ranking.best(nearest.k(), value.isSimilarity()))
        .inPlaceOf(join);
  }

  /** The value, once it is certain which of its ends is the near one. */
  private static ScoredValue directed(Expression value, Join join) {
    List<ScoredValue> readings =
        ScoredValue.readings(value, join.left(), join.right()).stream()
            .map(JoinByRank::orRefuse)
            .toList();
    if (readings.isEmpty()) {
      throw refusal("the score must be deterministic, and take one vector from each side");
    }
    ScoredValue first = readings.get(0);
    // Spark moves a Python UDF of one side's vector below the join.
    if (!Expressions.isEvaluable(
        NearestJoin.replacing(value, first.vectors().call(), Expressions.literal(0)))) {
      throw refusal(CandidatePairs.NOT_EVALUABLE);
    }
    for (ScoredValue each : readings) {
      if (!each.assumedWeights().isEmpty()) {
        Expression weight = each.assumedWeights().get(0);
        throw refusal(
            "the weight %s may be negative, so it is unclear which end is nearest; write greatest(%1$s, 0)"
                .formatted(
                    (weight instanceof Cast cast && !Casts.isExplicit(cast) ? cast.child() : weight)
                        .sql()));
      } else if (each.isSimilarity() != first.isSimilarity()) {
        throw refusal(
            "its scores disagree on which end is nearest; subtract a distance from a similarity, and add like to like");
      }
    }
    return first;
  }

  /** NaN would rank highest. Spark's own functions give it where ours give NULL, and terms may. */
  private static CandidatePairs withNumbersOnly(CandidatePairs candidates, ScoredValue value) {
    Expression score = value.vectors().call();
    CandidatePairs scored =
        value.hidesNull()
            ? candidates.and(new IsNotNull(score)).and(new Not(new IsNaN(score)))
            : candidates;
    return value.formula().steps().isEmpty() && !PairScore.isSparks(score)
        ? scored
        : scored.and(new Not(new IsNaN(value.value())));
  }

  private static boolean isOuter(JoinType type) {
    return type.equals(Singletons.LEFT_OUTER);
  }

  private static <T> T orRefuse(Verdict<T> verdict) {
    return verdict.orElse(
        reason -> {
          throw refusal(reason);
        });
  }

  private static RuntimeException refusal(String reason) {
    return Errors.atAnalysis(NearestCondition.NAME, reason);
  }
}
