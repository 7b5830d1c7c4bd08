package io.arraylane.optimizer;

import io.arraylane.interop.Trees;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;

/**
 * Projections and filters over a base plan.
 *
 * @param filters their conditions, over the base, innermost first
 * @param inline spells an expression of the top's columns in the base's
 * @param rebuild puts the same operators over another base
 */
record Chain(
    LogicalPlan base,
    List<Expression> filters,
    UnaryOperator<Expression> inline,
    UnaryOperator<LogicalPlan> rebuild) {

  /** As far down as deterministic projections and filters reach. */
  static Chain from(LogicalPlan top) {
    return from(top, node -> false);
  }

  static Chain from(LogicalPlan top, Predicate<LogicalPlan> isBase) {
    boolean isLink =
        top instanceof Project || top instanceof Filter || top instanceof SubqueryAlias;
    if (!isLink || isBase.test(top) || !top.expressions().forall(Expression::deterministic)) {
      return new Chain(top, List.of(), UnaryOperator.identity(), UnaryOperator.identity());
    }
    Chain rest = from(top.children().head(), isBase);
    return new Chain(
        rest.base,
        top instanceof Filter filter
            ? Expressions.concat(
                rest.filters, Trees.conjuncts(rest.inline.apply(filter.condition())))
            : rest.filters,
        top instanceof Project project
            ? each -> rest.inline.apply(Expressions.below(project, each))
            : rest.inline,
        base -> Trees.over(top, rest.rebuild.apply(base)));
  }
}
