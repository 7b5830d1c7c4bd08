package io.arraylane.optimizer;

import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.JoinInput;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Gives both sides of a self-join the same plan, so that the operator can score each pair once for
 * both its rows. By now Spark has pruned each side to its own columns, and has added its own tests
 * for NULL. This gives each side the columns of both, and drops the tests that the join makes
 * anyway.
 */
final class AlignSelfJoins {
  private AlignSelfJoins() {}

  /** One side, seen as a projection of a filter of a base plan. */
  private record Side(ProjectionChain chain, List<Attribute> columns, JoinInput input) {
    static Side of(LogicalPlan plan, JoinInput input) {
      return new Side(ProjectionChain.from(plan), Trees.output(plan), input);
    }

    LogicalPlan base() {
      return chain.base();
    }

    List<Expression> values() {
      return columns.stream().map(chain.inline()).toList();
    }

    /** An expression of this side's base, in the columns of the other's. */
    Expression in(Side other, Expression expression) {
      return Expressions.rebound(expression, base(), other.base());
    }

    List<Expression> in(Side other, List<Expression> expressions) {
      return expressions.stream().map(each -> in(other, each)).toList();
    }
  }

  static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformUp(
        Scala.total(node -> node instanceof NearestJoin join ? align(join) : node));
  }

  private static LogicalPlan align(NearestJoin join) {
    Side left = Side.of(join.left, join.leftInput);
    Side right = Side.of(join.right, join.rightInput);
    // Two copies of another join have the same score column, and only their aliases tell them
    // apart.
    if (join.search.goal().formula().hasTerms()
        || !left.base().sameResult(right.base())
        || left.base().outputSet().intersect(right.base().outputSet()).nonEmpty()) {
      return join;
    }
    List<Expression> leftValues = left.in(left, left.values());
    List<Expression> rightValues = right.in(left, right.values());
    List<Expression> leftFilters = left.in(left, left.chain.filters());
    List<Expression> rightFilters = right.in(left, right.chain.filters());
    List<Expression> ownOfLeft = Expressions.without(leftFilters, rightFilters);
    List<Expression> ownOfRight = Expressions.without(rightFilters, leftFilters);
    List<Expression> extraValues = Expressions.without(rightValues, leftValues);
    boolean isAlike =
        ScoreExpressions.isSame(
                left.in(left, left.chain.inline().apply(left.input)),
                right.in(left, right.chain.inline().apply(right.input)))
            && Stream.concat(
                    Expressions.without(leftValues, rightValues).stream(), extraValues.stream())
                .allMatch(Attribute.class::isInstance)
            && (ownOfLeft.isEmpty() || !join.search.outer())
            && ownOfLeft.stream().allMatch(test -> isImplied(join, left, test))
            && left.in(right, ownOfRight).stream().allMatch(test -> isImplied(join, right, test))
            && isFlat(join.left)
            && isFlat(join.right);
    if (!isAlike) {
      return join;
    }
    List<Expression> values =
        Expressions.concat(leftValues, extraValues).stream().distinct().toList();
    List<Expression> filters = Expressions.without(leftFilters, ownOfLeft);
    Map<ExprId, Attribute> renamed = new HashMap<>();
    LogicalPlan newLeft = rebuilt(left, values, filters, renamed);
    LogicalPlan newRight = rebuilt(right, left.in(right, values), left.in(right, filters), renamed);
    UnaryOperator<Expression> rename =
        root ->
            Trees.up(
                root,
                node ->
                    node instanceof Attribute column
                        ? renamed.getOrDefault(column.exprId(), column)
                        : node);
    NearestJoin aligned =
        new NearestJoin(
            join.search,
            ((JoinInput) rename.apply(join.leftInput)).keeping(Trees.output(newLeft)),
            ((JoinInput) rename.apply(join.rightInput)).keeping(Trees.output(newRight)),
            Scala.seq(Scala.list(join.conditions).stream().map(rename).toList()),
            rename.apply(join.value),
            join.score,
            join.rank,
            newLeft,
            newRight);
    List<Expression> columns =
        Trees.output(join).stream()
            .map(column -> restored(column, renamed.getOrDefault(column.exprId(), column)))
            .toList();
    return new Project(Trees.named(columns), aligned);
  }

  /**
   * At most a projection of a filter. To merge more operators could compute a costly column twice.
   */
  private static boolean isFlat(LogicalPlan side) {
    LogicalPlan input = side instanceof Project ? side.children().head() : side;
    return (input instanceof Filter ? input.children().head() : input)
        .equals(ProjectionChain.from(side).base());
  }

  /** Whether the test only drops rows with a NULL that keeps them from matching anyway. */
  private static boolean isImplied(NearestJoin join, Side side, Expression test) {
    if (!(test instanceof IsNotNull notNull)) {
      return false;
    }
    List<Expression> needed = new ArrayList<>(side.input.keys());
    if (join.search.ranking().nulls() == Ranking.Nulls.DROPPED) {
      needed.add(side.input.vector());
    }
    // A user's function may rely on the test having come first, so the conditions from there on do
    // not count.
    Scala.list(join.conditions).stream()
        .takeWhile(each -> !Trees.contains(each, UserDefinedExpression.class))
        .forEach(needed::add);
    return needed.stream()
        .map(side.chain.inline())
        .anyMatch(each -> Trees.isNullWith(each, notNull.child()::semanticEquals));
  }

  private static LogicalPlan rebuilt(
      Side side,
      List<Expression> values,
      List<Expression> filters,
      Map<ExprId, Attribute> renamed) {
    List<Expression> columns =
        values.stream()
            .map(value -> value instanceof Attribute ? value : Trees.alias(value, "shared"))
            .toList();
    for (int column = 0; column < side.columns.size(); column++) {
      Expression value = side.in(side, side.values().get(column));
      int at = Expressions.indexOf(values, value);
      renamed.put(side.columns.get(column).exprId(), Trees.attribute(columns.get(at)));
    }
    return new Project(Trees.named(columns), Expressions.filtered(side.base(), filters));
  }

  private static Expression restored(Attribute old, Attribute now) {
    return now.exprId().equals(old.exprId())
        ? old
        : Trees.aliasAs(now.withNullability(old.nullable()), old);
  }
}
