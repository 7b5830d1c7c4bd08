package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoredValue;
import io.arraylane.plan.NearestJoin;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** One of Spark's joins, with the projections and filters above it. */
record ProjectedJoin(Join join, ProjectionChain chain) {
  static Optional<ProjectedJoin> of(ProjectionChain chain) {
    return chain.base() instanceof Join join
        ? Optional.of(new ProjectedJoin(join, chain))
        : Optional.empty();
  }

  /** The join that a window or an aggregate reads, if it reads one. */
  static Optional<ProjectedJoin> below(LogicalPlan operator) {
    return of(ProjectionChain.throughAntiJoins(operator.children().head()));
  }

  List<Expression> filters() {
    return chain.filters();
  }

  /** Rewrites an expression of the top operator's columns in those of the join. */
  Expression inline(Expression expression) {
    return chain.inline().apply(expression);
  }

  List<Expression> inline(List<Expression> expressions) {
    return expressions.stream().map(this::inline).toList();
  }

  /** Whether an expression of the join's columns scores a vector of each side. */
  boolean isScoredBy(Expression expression) {
    return !ScoredValue.scoresIn(expression, join.left(), join.right()).isEmpty();
  }

  /**
   * The same operators over the replacement. If there is none, the join stays, with the reason
   * noted for EXPLAIN. The filters stay in either case, though the replacement applies them too.
   */
  LogicalPlan replacedBy(Verdict<LogicalPlan> replacement) {
    return chain
        .rebuild()
        .apply(
            replacement
                .flatMap(plan -> FileNames.allow(join, plan))
                .orElse(reason -> ExplainDeclinedJoins.note(join, reason)));
  }

  /** The same operators over the pairs that a search keeps. */
  LogicalPlan searchedBy(Verdict<NearestJoin> search) {
    return replacedBy(search.map(pairs -> pairs.inPlaceOf(join)));
  }
}
