package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.plan.NearestJoin;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.PushDownPredicates;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Carries a filter across a join's keys: with {@code l.lang = r.lang}, a left side that has only
 * {@code lang = 'en'} needs only such right rows. Spark does this only for joins of its own.
 */
final class InferKeyFilters {
  private InferKeyFilters() {}

  static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformDown(
        Scala.total(node -> node instanceof NearestJoin join ? infer(join) : node));
  }

  private static LogicalPlan infer(NearestJoin join) {
    if (join.leftInput.keys().isEmpty() || !SQLConf.get().constraintPropagationEnabled()) {
      return join;
    }
    List<Expression> inferred =
        Scala.list(join.inferAdditionalConstraints(join.constraintsOfPairs()));
    // An outer join keeps its left rows, whether or not they can match.
    LogicalPlan left = join.search.outer() ? join.left : filtered(join.left, inferred);
    return join.withNewChildren(Scala.seqOf(left, filtered(join.right, inferred)));
  }

  private static LogicalPlan filtered(LogicalPlan side, List<Expression> inferred) {
    List<Expression> own =
        inferred.stream()
            .filter(each -> Expressions.isOf(each, side) && Expressions.isEvaluable(each))
            .toList();
    return own.isEmpty()
        ? side
        : PushFiltersToLeft.rewrite(PushDownPredicates.apply(Expressions.filtered(side, own)));
  }
}
