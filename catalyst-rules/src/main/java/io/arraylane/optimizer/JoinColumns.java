package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * Replaces a call above our join, such as the score, with a column that the join gives. It adds
 * that column to each operator in between.
 */
final class JoinColumns {
  /** A plan that has one more column than before. */
  record Widened(LogicalPlan plan, Attribute column) {
    static Widened of(LogicalPlan plan, Expression value, String name) {
      Alias alias = Trees.alias(value, name);
      return new Widened(Expressions.withColumn(plan, alias), alias.toAttribute());
    }
  }

  private final Predicate<Expression> isWanted;
  private final BiFunction<NearestJoin, Expression, Optional<Widened>> source;

  /** {@code source} gives a call's value as a column above a join, if it can. */
  JoinColumns(
      Predicate<Expression> isWanted,
      BiFunction<NearestJoin, Expression, Optional<Widened>> source) {
    this.isWanted = isWanted;
    this.source = source;
  }

  LogicalPlan rewrite(LogicalPlan plan) {
    return plan.transformDown(Scala.total(this::replaceIn));
  }

  private LogicalPlan replaceIn(LogicalPlan node) {
    boolean isKnown =
        node instanceof Project
            || node instanceof Filter
            || node instanceof Sort
            || node instanceof Aggregate
            || node instanceof Join;
    if (!isKnown || !node.expressions().exists(root -> Trees.any(root, isWanted))) {
      return node;
    }
    List<LogicalPlan> inputs = Scala.list(node.children());
    Map<Expression, Expression> replacements = new HashMap<>();
    UnaryOperator<Expression> replace =
        root ->
            Trees.down(
                root,
                each ->
                    isWanted.test(each)
                        ? replacements.computeIfAbsent(each, call -> columnOrCall(inputs, call))
                        : each);
    // Outside its calls, an aggregate may read only the columns that it groups by.
    UnaryOperator<Expression> inCalls =
        root ->
            Trees.down(
                root, each -> each instanceof AggregateExpression ? replace.apply(each) : each);
    LogicalPlan changed =
        Trees.mapExpressions(node, node instanceof Aggregate ? inCalls : replace)
            .withNewChildren(Scala.seq(inputs));
    return changed.output().size() == node.output().size()
        ? changed
        : new Project(Trees.named(Trees.output(node)), changed);
  }

  /**
   * A column with the call's value, if one of the inputs can give it. That input is then replaced
   * in the list.
   */
  private Expression columnOrCall(List<LogicalPlan> inputs, Expression call) {
    for (int i = 0; i < inputs.size(); i++) {
      Optional<Widened> widened = widen(inputs.get(i), call);
      if (widened.isPresent()) {
        inputs.set(i, widened.get().plan());
        return widened.get().column();
      }
    }
    return call;
  }

  private Optional<Widened> widen(LogicalPlan node, Expression call) {
    if (!call.references().subsetOf(node.outputSet())) {
      return Optional.empty();
    } else if (node instanceof Project project) {
      return widen(project.child(), Expressions.below(project, call))
          .map(
              below ->
                  new Widened(
                      new Project(
                          Trees.named(
                              Expressions.concat(
                                  Trees.expressions(project.projectList()),
                                  List.of(below.column()))),
                          below.plan()),
                      below.column()));
    }
    Optional<Widened> own =
        node instanceof NearestJoin join ? source.apply(join, call) : Optional.empty();
    if (own.isPresent()) {
      return own;
    }
    List<LogicalPlan> inputs = Scala.list(node.children());
    for (int i = 0; i < inputs.size(); i++) {
      Optional<Widened> below = passesOn(node, i) ? widen(inputs.get(i), call) : Optional.empty();
      if (below.isPresent()) {
        inputs.set(i, below.get().plan());
        return Optional.of(
            new Widened(node.withNewChildren(Scala.seq(inputs)), below.get().column()));
      }
    }
    return Optional.empty();
  }

  /** Whether every column of that input comes out as it went in. */
  private static boolean passesOn(LogicalPlan node, int input) {
    if (node instanceof NearestJoin join) {
      return input == 0 || !join.search.outer();
    } else if (node instanceof Join join) {
      JoinType type = join.joinType();
      boolean keepsLeft = type.equals(Singletons.LEFT_OUTER) || CandidatePairs.keepsOnlyLeft(type);
      return type instanceof InnerLike
          || (input == 0 ? keepsLeft : type.equals(Singletons.RIGHT_OUTER));
    }
    return passesRowsOn(node);
  }

  /** Whether the operator has one input, whose rows it may drop or reorder, but does not change. */
  static boolean passesRowsOn(LogicalPlan node) {
    return node instanceof Filter
        || node instanceof Sort
        || node instanceof Window
        || node instanceof GlobalLimit
        || node instanceof LocalLimit
        || node instanceof Offset
        || node instanceof RepartitionByExpression
        || node instanceof Repartition;
  }
}
