package io.arraylane.optimizer;

import io.arraylane.function.join.SortedArrayContains;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * The rows of a subquery, grouped by their keys and attached to one side of a join.
 *
 * @param side that side, with the aggregates of its key's group. They are NULL if it has no group
 * @param exists whether the group has a row that passes the other conditions for a pair. Never NULL
 */
record SubqueryLookup(LogicalPlan side, Expression exists) {
  /** What to aggregate for each group, and the test that reads the results. */
  private record Summary(List<Alias> aggregates, Expression exists) {}

  /** The keys are those conditions that are equalities between {@code side} and {@code rows}. */
  static SubqueryLookup of(
      LogicalPlan side, LogicalPlan otherSide, LogicalPlan rows, List<Expression> conditions) {
    List<Expression> keyColumns = new ArrayList<>();
    List<Expression> onKeys = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression condition : conditions) {
      Optional<Equality> key = Equality.ofKeys(condition, side, rows);
      if (key.isPresent()) {
        Alias column = Trees.alias(key.get().rightKey(), "lookup_key");
        keyColumns.add(column);
        onKeys.add(new EqualTo(key.get().leftKey(), column.toAttribute()));
      } else {
        others.add(condition);
      }
    }
    Summary summary = summary(otherSide, rows, others);
    List<Expression> keys = keyColumns.stream().<Expression>map(Trees::attribute).toList();
    LogicalPlan groups =
        new Aggregate(
            Scala.seq(keys),
            Trees.named(Expressions.concat(keys, summary.aggregates())),
            new Project(Trees.named(Expressions.concat(Trees.output(rows), keyColumns)), rows),
            Scala.none());
    // With no key, there is exactly one group.
    LogicalPlan joined =
        new Join(
            side,
            groups,
            keys.isEmpty() ? Singletons.CROSS : Singletons.LEFT_OUTER,
            Scala.option(onKeys.stream().reduce(And::new)),
            JoinHint.NONE());
    return new SubqueryLookup(joined, summary.exists());
  }

  /** Reads {@code a = b OR isnull(a = b)}, which is how NOT IN compares. */
  static Optional<Equality> equalOrNull(Expression condition, LogicalPlan side, LogicalPlan rows) {
    return condition instanceof Or or
            && or.left() instanceof EqualTo
            && or.right().equals(new IsNull(or.left()))
        ? Equality.ofKeys(or.left(), side, rows)
        : Optional.empty();
  }

  private static Summary summary(
      LogicalPlan otherSide, LogicalPlan rows, List<Expression> conditions) {
    if (conditions.isEmpty()) {
      Alias any = Trees.alias(new Max(Literal.TrueLiteral()).toAggregateExpression(), "has_rows");
      return new Summary(List.of(any), new IsNotNull(attached(any)));
    }
    List<Equality> equalities =
        conditions.stream()
            .flatMap(each -> Equality.ofKeys(each, otherSide, rows).stream())
            .toList();
    if (equalities.size() == conditions.size()) {
      return binarySearch(equalities);
    }
    return equalOrNull(conditions.get(0), otherSide, rows)
        .filter(only -> conditions.size() == 1)
        .map(SubqueryLookup::binarySearchWithNulls)
        .orElseGet(() -> linearSearch(rows, Expressions.all(conditions)));
  }

  private static Summary binarySearch(List<Equality> equalities) {
    Expression stored = oneValue(equalities.stream().map(Equality::rightKey).toList());
    Expression sought = oneValue(equalities.stream().map(Equality::leftKey).toList());
    Alias values =
        Trees.alias(new SortArray(new CollectSet(stored).toAggregateExpression()), "sorted_values");
    return new Summary(List.of(values), new SortedArrayContains(attached(values), sought));
  }

  /** For NOT IN: a NULL among the group's values, or in the pair, matches whatever it meets. */
  private static Summary binarySearchWithNulls(Equality equality) {
    Summary search = binarySearch(List.of(equality));
    Alias hasNull =
        Trees.alias(new Max(new IsNull(equality.right())).toAggregateExpression(), "has_null");
    Expression matches =
        new Or(attached(hasNull), new Or(new IsNull(equality.left()), search.exists()));
    return new Summary(
        List.of(search.aggregates().get(0), hasNull),
        new And(new IsNotNull(attached(hasNull)), matches));
  }

  /** For any other condition, such as {@code seen.time < l.time}: tries each row of the group. */
  private static Summary linearSearch(LogicalPlan rows, Expression condition) {
    List<Expression> columns =
        Trees.output(rows).stream()
            .filter(condition.references()::contains)
            .map(Expression.class::cast)
            .toList();
    Expression row = Expressions.struct(columns);
    Alias group = Trees.alias(new CollectList(row).toAggregateExpression(), "rows");
    NamedLambdaVariable variable =
        new NamedLambdaVariable(
            "row", row.dataType(), false, NamedExpression.newExprId(), new AtomicReference<>());
    Expression body =
        Trees.up(
            condition,
            node ->
                node instanceof Attribute column && rows.outputSet().contains(column)
                    ? new GetStructField(
                        variable, Expressions.indexOf(columns, column), Scala.none())
                    : node);
    Expression any =
        new ArrayExists(attached(group), new LambdaFunction(body, Scala.seqOf(variable), false));
    return new Summary(List.of(group), new EqualNullSafe(any, Literal.TrueLiteral()));
  }

  /** Several keys as one value, which is NULL if any of them is. */
  private static Expression oneValue(List<Expression> keys) {
    if (keys.size() == 1) {
      return keys.get(0);
    }
    Expression struct = Expressions.struct(keys);
    Expression isComplete = Expressions.all(keys.stream().<Expression>map(IsNotNull::new).toList());
    return new If(isComplete, struct, new Literal(null, struct.dataType()));
  }

  /** The aggregate as a column above the outer join. */
  private static Attribute attached(Alias aggregate) {
    return aggregate.toAttribute().withNullability(true);
  }
}
