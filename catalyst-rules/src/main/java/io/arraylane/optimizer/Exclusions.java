package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.ListQuery;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.DecorrelateInnerQuery;
import org.apache.spark.sql.catalyst.plans.logical.DomainJoin;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Turns {@code [NOT] EXISTS} and {@code [NOT] IN} in a join's condition into tests that our join
 * can make for each pair, before it ranks them. The usual case excludes what a user has seen:
 *
 * <pre>
 * ON nearest_by(…) AND NOT EXISTS (SELECT 1 FROM seen WHERE seen.user = l.id AND seen.item = r.id)
 * </pre>
 *
 * <p>Here {@code seen} is grouped by user into a sorted array of items. An outer join attaches that
 * array to the left rows, and the condition becomes a binary search for {@code r.id} in it.
 */
public final class Exclusions {
  private static final String UNSUPPORTED =
      "a subquery is tied to neither side by an equality; write [NOT] EXISTS (SELECT 1 FROM t WHERE t.key = a column of the left side AND …)";

  // The join's sides, which gain a column or two for each subquery.
  private LogicalPlan left;
  private LogicalPlan right;

  private Exclusions(LogicalPlan left, LogicalPlan right) {
    this.left = left;
    this.right = right;
  }

  /**
   * The join, with the same columns, but without the pairs that {@code excluded} lists. It means
   * {@code AND NOT EXISTS} in the join's condition, so a NULL excludes nothing.
   *
   * @param join resolved, and not yet rewritten by {@link JoinByRank}
   * @param excluded resolved, and not a stream
   * @param values for each column of {@code excluded}, the column of either side that it names
   */
  public static LogicalPlan exclude(
      Join join, LogicalPlan excluded, List<? extends Expression> values) {
    Project rows = withNewIds(excluded);
    List<Expression> conditions =
        IntStream.range(0, values.size())
            .mapToObj(i -> equalAsWiderType(values.get(i), rows.output().apply(i)))
            .toList();
    Exclusions sides = new Exclusions(join.left(), join.right());
    Expression isExcluded =
        sides.exists(rows, conditions).orElseThrow(reason -> Errors.atAnalysis("exclude", reason));
    Expression condition =
        Expressions.all(
            Expressions.concat(CandidatePairs.conditionsOf(join), List.of(new Not(isExcluded))));
    return new Project(
        Trees.named(Trees.output(join)),
        new Join(sides.left, sides.right, join.joinType(), Option.apply(condition), join.hint()));
  }

  /** The same pairs, with each condition that is such a subquery replaced by a test. */
  static Verdict<CandidatePairs> rewrite(CandidatePairs pairs) {
    Exclusions sides = new Exclusions(pairs.left(), pairs.right());
    return Verdict.allOf(pairs.conditions().stream().map(sides::test).toList())
        .map(tests -> new CandidatePairs(sides.left, sides.right, tests, pairs.outer()));
  }

  private Verdict<Expression> test(Expression condition) {
    boolean isNegated = condition instanceof Not;
    Expression predicate = condition instanceof Not not ? not.child() : condition;
    Verdict<Expression> found;
    if (predicate instanceof Exists subquery) {
      found = exists(subquery, List.of(), isNegated);
    } else if (predicate instanceof InSubquery in) {
      found = exists(in.query(), Scala.list(in.values()), isNegated);
    } else {
      return Verdict.taken(condition);
    }
    return found.map(test -> isNegated ? new Not(test) : test);
  }

  /**
   * Whether the subquery has a row whose first columns equal the values.
   *
   * @param nullsMatch whether a NULL counts as equal to anything, as it does under NOT IN
   */
  private Verdict<Expression> exists(
      SubqueryExpression subquery, List<Expression> values, boolean nullsMatch) {
    Join both = new Join(left, right, Singletons.CROSS, Scala.none(), JoinHint.NONE());
    Tuple2<LogicalPlan, Seq<Expression>> parts =
        SubExprUtils.hasOuterReferences(subquery.plan())
            ? DecorrelateInnerQuery.apply(subquery.plan(), both, true)
            : new Tuple2<>(subquery.plan(), joinConditions(subquery));
    Project rows = withNewIds(parts._1());

    List<Expression> conditions = new ArrayList<>();
    for (Expression each : Scala.list(parts._2())) {
      conditions.addAll(
          Trees.conjuncts(ScoreExpressions.expanded(Expressions.rebound(each, parts._1(), rows))));
    }
    for (int i = 0; i < values.size(); i++) {
      Expression equal = new EqualTo(values.get(i), rows.output().apply(i));
      conditions.add(nullsMatch && equal.nullable() ? new Or(equal, new IsNull(equal)) : equal);
    }
    AttributeSet known = both.outputSet().$plus$plus(rows.outputSet());
    // Spark leaves a DomainJoin where the subquery must be computed for each outer value.
    boolean isJoinable =
        !rows.exists(node -> node instanceof DomainJoin)
            && conditions.stream()
                .allMatch(
                    each -> Expressions.isEvaluable(each) && each.references().subsetOf(known));
    return isJoinable
        ? exists(rows, conditions)
        : Verdict.declined(
            "a subquery uses the join's columns elsewhere than in plain conditions of its WHERE; compute the rest in a view");
  }

  /** Whether any of the rows passes the conditions, which may use the columns of both sides. */
  private Verdict<Expression> exists(LogicalPlan rows, List<Expression> conditions) {
    if (rows.isStreaming()) {
      return Verdict.declined("the rows to exclude are a stream; read them as a table");
    }
    Map<Boolean, List<Expression>> isOfRows =
        conditions.stream()
            .collect(
                Collectors.partitioningBy(each -> each.references().subsetOf(rows.outputSet())));
    LogicalPlan filtered = Expressions.filtered(rows, isOfRows.get(true));
    List<Expression> correlated = isOfRows.get(false);
    for (boolean isLeft : List.of(true, false)) {
      LogicalPlan side = isLeft ? left : right;
      if (correlated.isEmpty()
          || correlated.stream().anyMatch(each -> Equality.ofKeys(each, side, rows).isPresent())) {
        SubqueryLookup lookup =
            SubqueryLookup.of(side, isLeft ? right : left, filtered, correlated);
        left = isLeft ? lookup.side() : left;
        right = isLeft ? right : lookup.side();
        return Verdict.taken(lookup.exists());
      }
      for (Expression each : correlated) {
        Optional<Equality> equality = SubqueryLookup.equalOrNull(each, side, rows);
        if (equality.isPresent()) {
          return existsByCases(
              filtered, equality.get(), Expressions.without(correlated, List.of(each)));
        }
      }
    }
    return Verdict.declined(UNSUPPORTED);
  }

  /**
   * An equality of NOT IN gives no key to group by, since a NULL matches every value. So this takes
   * its three cases apart: the values are equal, the subquery's is NULL, or the join's is NULL.
   */
  private Verdict<Expression> existsByCases(
      LogicalPlan rows, Equality equality, List<Expression> others) {
    Expression ofJoin = equality.left();
    Expression ofRows = equality.right();
    List<Verdict<Expression>> cases = new ArrayList<>();
    cases.add(exists(rows, Expressions.concat(others, List.of(new EqualTo(ofJoin, ofRows)))));
    if (ofRows.nullable()) {
      cases.add(exists(rows, Expressions.concat(others, List.of(new IsNull(ofRows)))));
    }
    if (ofJoin.nullable()) {
      cases.add(exists(rows, others).map(any -> new And(new IsNull(ofJoin), any)));
    }
    return Verdict.allOf(cases).map(tests -> tests.stream().reduce(Or::new).orElseThrow());
  }

  /** Once Spark has decorrelated a subquery, it keeps the correlated conditions here. */
  private static Seq<Expression> joinConditions(SubqueryExpression subquery) {
    return subquery instanceof Exists exists
        ? exists.joinCond()
        : ((ListQuery) subquery).joinCond();
  }

  /** The rows may come from the same table as a side, with the same column ids. */
  private static Project withNewIds(LogicalPlan rows) {
    return new Project(
        Trees.named(
            Trees.output(rows).stream()
                .map(each -> Trees.alias(each, "subquery_" + each.name()))
                .toList()),
        rows);
  }

  private static Expression equalAsWiderType(Expression value, Expression listed) {
    DataType type =
        Scala.optional(Singletons.widerType(value.dataType(), listed.dataType()))
            .filter(RowOrdering::isOrderable)
            .orElseThrow(
                () ->
                    Errors.atAnalysis(
                        "exclude",
                        "%s is of type %s, which cannot be compared with %s"
                            .formatted(
                                value.sql(), value.dataType().sql(), listed.dataType().sql())));
    return new EqualTo(Casts.of(value, type), Casts.of(listed, type));
  }
}
