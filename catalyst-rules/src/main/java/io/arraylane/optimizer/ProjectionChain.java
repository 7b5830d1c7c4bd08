package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * A run of projections and filters over a base plan.
 *
 * @param filters their conditions, written in the base's columns, innermost first
 * @param inline rewrites an expression of the top operator's columns in those of the base
 * @param rebuild puts the same operators over another base
 */
record ProjectionChain(
    LogicalPlan base,
    List<Expression> filters,
    UnaryOperator<Expression> inline,
    UnaryOperator<LogicalPlan> rebuild) {

  /** As far down as deterministic projections and filters reach. */
  static ProjectionChain from(LogicalPlan top) {
    return from(top, node -> false);
  }

  /** The same, but ending early at an operator that {@code isBase} accepts. */
  static ProjectionChain from(LogicalPlan top, Predicate<LogicalPlan> isBase) {
    boolean isLink =
        top instanceof Project || top instanceof Filter || top instanceof SubqueryAlias;
    if (!isLink || isBase.test(top) || !top.expressions().forall(Expression::deterministic)) {
      return new ProjectionChain(
          top, List.of(), UnaryOperator.identity(), UnaryOperator.identity());
    }
    return new ProjectionChain(
            top.children().head(),
            top instanceof Filter filter ? List.of(filter.condition()) : List.of(),
            top instanceof Project project
                ? each -> Expressions.below(project, each)
                : UnaryOperator.identity(),
            input -> Trees.over(top, input))
        .over(from(top.children().head(), isBase));
  }

  /** Goes on through anti joins, each of which counts as a filter with NOT EXISTS. */
  static ProjectionChain throughAntiJoins(LogicalPlan top) {
    ProjectionChain upper = from(top);
    if (!(upper.base instanceof Join join
        && join.joinType().equals(Singletons.LEFT_ANTI)
        && join.deterministic())) {
      return upper;
    }
    Expression exists =
        new Exists(
            join.right(),
            Scala.seqOf(),
            NamedExpression.newExprId(),
            Scala.seq(CandidatePairs.conditionsOf(join)),
            Scala.none());
    return upper
        .over(
            new ProjectionChain(
                join.left(),
                List.of(new Not(exists)),
                UnaryOperator.identity(),
                input -> join.withNewChildren(Scala.seqOf(input, join.right()))))
        .over(throughAntiJoins(join.left()));
  }

  /** This chain, followed by one that starts at its base. */
  private ProjectionChain over(ProjectionChain lower) {
    return new ProjectionChain(
        lower.base,
        Expressions.concat(
            lower.filters,
            filters.stream()
                .flatMap(each -> Trees.conjuncts(lower.inline.apply(each)).stream())
                .toList()),
        each -> lower.inline.apply(inline.apply(each)),
        input -> rebuild.apply(lower.rebuild.apply(input)));
  }
}
