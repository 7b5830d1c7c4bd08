package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/** Helpers for the expressions that the join rules take apart and build. */
final class Expressions {
  private Expressions() {}

  /** Whether our join can evaluate it for any pair, in any order and more than once. */
  static boolean isEvaluable(Expression expression) {
    return expression.deterministic()
        && !Trees.any(
            expression,
            node ->
                node instanceof PlanExpression
                    || node instanceof PythonUDF
                    || node instanceof OuterReference);
  }

  /** Whether it has columns, and all of them are the plan's. */
  static boolean isOf(Expression expression, LogicalPlan plan) {
    return expression.references().nonEmpty() && expression.references().subsetOf(plan.outputSet());
  }

  /** Whether it calls a distance or a similarity. */
  static boolean hasScore(Expression expression) {
    return Trees.any(expression, PairScore::isScore);
  }

  /** The expression over a projection's input, given one over its output. */
  static Expression below(Project project, Expression expression) {
    return inlined(project.projectList(), expression);
  }

  /** The expression with each of these columns replaced by its definition. */
  static Expression inlined(Seq<NamedExpression> columns, Expression expression) {
    Map<ExprId, Expression> aliases = new HashMap<>();
    Trees.expressions(columns)
        .forEach(each -> aliases.put(Trees.attribute(each).exprId(), Trees.unaliased(each)));
    return Trees.up(
        expression,
        each ->
            each instanceof Attribute column ? aliases.getOrDefault(column.exprId(), each) : each);
  }

  /** The conditions, of which there is at least one, joined by AND. */
  static Expression all(List<Expression> conditions) {
    return conditions.stream().reduce(And::new).orElseThrow();
  }

  static Expression struct(List<Expression> fields) {
    List<Expression> namesAndValues = new ArrayList<>();
    for (Expression field : fields) {
      namesAndValues.add(Literal.create("_" + namesAndValues.size() / 2, DataTypes.StringType));
      namesAndValues.add(field);
    }
    return new CreateNamedStruct(Scala.seq(namesAndValues));
  }

  /**
   * The expression with each column of {@code from} replaced by that of {@code to} in its place.
   */
  static Expression rebound(Expression expression, LogicalPlan from, LogicalPlan to) {
    List<ExprId> ids = Trees.output(from).stream().map(Attribute::exprId).toList();
    return Trees.up(
        expression,
        node ->
            node instanceof Attribute column && from.outputSet().contains(column)
                ? to.output().apply(ids.indexOf(column.exprId()))
                : node);
  }

  static int indexOf(List<? extends Expression> expressions, Expression wanted) {
    return IntStream.range(0, expressions.size())
        .filter(i -> ScoreExpressions.isSame(expressions.get(i), wanted))
        .findFirst()
        .orElseThrow();
  }

  static List<Expression> without(List<Expression> all, List<Expression> others) {
    return all.stream()
        .filter(each -> others.stream().noneMatch(other -> ScoreExpressions.isSame(each, other)))
        .toList();
  }

  static LogicalPlan filtered(LogicalPlan plan, List<Expression> conditions) {
    return conditions.isEmpty() ? plan : new Filter(all(conditions), plan);
  }

  static Project withColumn(LogicalPlan plan, Alias column) {
    return new Project(Trees.named(concat(Trees.output(plan), List.of(column))), plan);
  }

  static List<Expression> concat(
      List<? extends Expression> first, List<? extends Expression> second) {
    return Stream.<Expression>concat(first.stream(), second.stream()).toList();
  }
}
