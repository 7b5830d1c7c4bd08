package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Moves a filter on left columns below our join. A left row's matches do not depend on the other
 * left rows, so this only saves work.
 */
public final class PushFiltersToLeft {
  private PushFiltersToLeft() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformDown(
        Scala.total(
            node ->
                node instanceof Filter filter && filter.child() instanceof NearestJoin join
                    ? push(filter, join)
                    : node));
  }

  private static LogicalPlan push(Filter filter, NearestJoin join) {
    Map<Boolean, Optional<Expression>> ofLeft =
        Trees.conjuncts(filter.condition()).stream()
            .collect(
                Collectors.partitioningBy(
                    each ->
                        Expressions.isEvaluable(each)
                            && !each.throwable()
                            && each.references().subsetOf(join.left.outputSet()),
                    Collectors.reducing(And::new)));
    if (ofLeft.get(true).isEmpty() || !filter.condition().deterministic()) {
      return filter;
    }
    LogicalPlan pushed =
        join.withNewChildren(
            Scala.seqOf(new Filter(ofLeft.get(true).get(), join.left), join.right));
    return ofLeft.get(false).<LogicalPlan>map(rest -> new Filter(rest, pushed)).orElse(pushed);
  }
}
