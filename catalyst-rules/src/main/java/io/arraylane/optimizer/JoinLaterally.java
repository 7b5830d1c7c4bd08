package io.arraylane.optimizer;

import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.Rankings;
import io.arraylane.search.Ranking;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.types.DataTypes;

/**
 * Turns {@code l, LATERAL (SELECT … FROM r WHERE … ORDER BY distance LIMIT k)} into our join. Spark
 * would group the left rows by their vectors, search, and join back on the vectors.
 */
final class JoinLaterally {
  private final LateralJoin join;
  private final boolean outer;
  private final ProjectionChain aboveLimit;
  private final ProjectionChain aboveSort;
  private final Sort sort;
  private final ProjectionChain belowSort;

  private JoinLaterally(
      LateralJoin join, ProjectionChain aboveLimit, ProjectionChain aboveSort, Sort sort) {
    this.join = join;
    this.outer = join.joinType().equals(Singletons.LEFT_OUTER);
    this.aboveLimit = aboveLimit;
    this.aboveSort = aboveSort;
    this.sort = sort;
    this.belowSort =
        ProjectionChain.from(sort.child(), node -> !SubExprUtils.hasOuterReferences(node));
  }

  static Optional<LogicalPlan> rewrite(LateralJoin join) {
    ProjectionChain aboveLimit = ProjectionChain.from(join.right().plan());
    if (!(aboveLimit.base() instanceof GlobalLimit global
        && global.child() instanceof LocalLimit limit)) {
      return Optional.empty();
    }
    ProjectionChain aboveSort = ProjectionChain.from(limit.child());
    double k = ScoreExpressions.constant(global.limitExpr()).orElse(0);
    return aboveSort.base() instanceof Sort sort && sort.global() && k >= 1 && k <= Ranking.MAX_K
        ? new JoinLaterally(join, aboveLimit, aboveSort, sort).limitedTo((int) k)
        : Optional.empty();
  }

  private Optional<LogicalPlan> limitedTo(int k) {
    List<SortOrder> order =
        Scala.list(sort.order()).stream()
            .map(each -> (SortOrder) Trees.mapChildren(each, this::ofPair))
            .toList();
    List<Expression> afterLimit =
        Scala.optional(join.condition())
            .filter(each -> !each.equals(Literal.TrueLiteral()))
            .stream()
            .toList();
    if (!isSupported(order) || (outer && !afterLimit.isEmpty())) {
      return Optional.empty();
    }
    boolean hasTieBreakers = order.size() > 1;

    Alias matched = Trees.alias(Literal.TrueLiteral(), "matched");
    CandidatePairs all =
        new CandidatePairs(
                join.left(),
                belowSort.base(),
                belowSort.filters().stream()
                    .flatMap(each -> Trees.conjuncts(uncorrelated(each)).stream())
                    .toList(),
                outer)
            .withSidesFiltered();
    // The join ranks by the score alone. If other sort keys follow, it keeps the ties, and a window
    // over each left row's matches chooses among them.
    RowIds lefts = hasTieBreakers ? RowIds.of(all.left()) : new RowIds(all.left(), List.of());
    CandidatePairs marked =
        new CandidatePairs(
            lefts.plan(),
            outer ? Expressions.withColumn(all.right(), matched) : all.right(),
            all.conditions(),
            outer);
    Ranking ranking = Rankings.of(order.get(0), k, hasTieBreakers);
    return marked
        .evaluable()
        .flatMap(
            candidates ->
                candidates
                    .read(order.get(0).child())
                    .<LogicalPlan>map(value -> candidates.search(value, ranking)))
        .map(pairs -> hasTieBreakers ? firstOfEach(pairs, lefts.id(), order, k) : pairs)
        .map(pairs -> Expressions.filtered(selected(pairs, matched.toAttribute()), afterLimit))
        .optional();
  }

  private boolean isSupported(List<SortOrder> order) {
    LogicalPlan right = belowSort.base();
    return aboveLimit.filters().isEmpty()
        && aboveSort.filters().isEmpty()
        && !(join.isStreaming() && order.size() > 1)
        && !right.isStreaming()
        && !RenewTablesOfStreams.sharesIds(join.left(), right)
        && !SubExprUtils.hasOuterReferences(right)
        && right.outputSet().intersect(join.left().outputSet()).isEmpty()
        && order.stream().allMatch(Expressions::isEvaluable)
        && belowSort.filters().stream().noneMatch(SubqueryExpression::hasCorrelatedSubquery)
        && Trees.output(join.right().plan()).stream()
            .noneMatch(column -> Trees.contains(valueOf(column), PlanExpression.class));
  }

  private static LogicalPlan firstOfEach(
      LogicalPlan pairs, List<Expression> leftId, List<SortOrder> order, int k) {
    // With the sort keys as columns, the score comes from the join, and no vector is shuffled.
    List<Expression> keys = new ArrayList<>();
    UnaryOperator<Expression> asColumn =
        key -> {
          Alias column = Trees.alias(key, "sort_key");
          keys.add(column);
          return column.toAttribute();
        };
    List<SortOrder> byColumns =
        order.stream().map(each -> (SortOrder) Trees.mapChildren(each, asColumn)).toList();
    LogicalPlan keyed =
        Trees.withNullabilityOfInput(
            new Project(Trees.named(Expressions.concat(Trees.output(pairs), keys)), pairs));
    LogicalPlan numbered = Trees.withNullabilityOfInput(RowIds.numbered(keyed, leftId, byColumns));
    return new Filter(
        new LessThanOrEqual(numbered.output().last(), new Literal(k, DataTypes.IntegerType)),
        numbered);
  }

  /** The columns of the lateral join. Those of the subquery are NULL for an unmatched row. */
  private LogicalPlan selected(LogicalPlan pairs, Attribute matched) {
    List<Expression> columns = new ArrayList<>();
    for (Attribute column : Trees.output(join)) {
      Expression value = join.left().outputSet().contains(column) ? column : valueOf(column);
      if (value.semanticEquals(column)) {
        columns.add(column);
      } else {
        Expression ofMatch =
            new If(new IsNotNull(matched), value, new Literal(null, value.dataType()));
        columns.add(Trees.aliasAs(outer ? ofMatch : value, column));
      }
    }
    return Trees.withNullabilityOfInput(new Project(Trees.named(columns), pairs));
  }

  private Expression valueOf(Attribute column) {
    return ofPair(aboveSort.inline().apply(aboveLimit.inline().apply(column)));
  }

  /** Rewrites an expression of the sort's columns in those of the two sides. */
  private Expression ofPair(Expression expression) {
    return uncorrelated(belowSort.inline().apply(expression));
  }

  private static Expression uncorrelated(Expression expression) {
    return ScoreExpressions.expanded(
        Trees.up(
            expression,
            node -> node instanceof OuterReference outer ? (Expression) outer.e() : node));
  }
}
