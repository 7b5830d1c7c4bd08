package io.arraylane.planning;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.exec.ArraylaneFilterExec;
import io.arraylane.exec.ArraylaneProjectExec;
import io.arraylane.exec.ArraylaneTopKExec;
import io.arraylane.function.Call;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.Lowering;
import io.arraylane.lowering.RowPlacement;
import io.arraylane.plan.Rankings;
import io.arraylane.search.Ranking;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.AnyValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;

/** Runs the work that is worth it in batches, wherever the operator below can supply them. */
final class UseBatches {
  private UseBatches() {}

  static SparkPlan rewrite(SparkPlan node) {
    SparkPlan batched = batch(node);
    return Arrangement.isKept(node, batched) ? batched : node;
  }

  private static SparkPlan batch(SparkPlan node) {
    if (node instanceof ProjectExec project) {
      return project(project);
    } else if (node instanceof FilterExec filter
        && Trees.any(filter.condition(), Lowering::isWorthABatch)) {
      return inBatches(filter).orElse(node);
    } else if (node instanceof HashAggregateExec
        || node instanceof ObjectHashAggregateExec
        || node instanceof SortAggregateExec) {
      Hoisting hoisting = new Hoisting();
      return over(
          hoisting,
          node,
          Trees.mapExpressions(
              node,
              each ->
                  each instanceof AggregateExpression call ? hoistArgument(call, hoisting) : each));
    } else if (node instanceof TakeOrderedAndProjectExec top) {
      return prune(top);
    }
    return node;
  }

  static boolean lowers(Expression expression) {
    return !Trees.any(expression, RowPlacement::isPlaced)
        && Lowering.forBatches(expression, Kernels.SCALAR).obstacle().isEmpty();
  }

  /** The same operator with batches for output, if it and all below it can have them. */
  static Optional<SparkPlan> inBatches(SparkPlan node) {
    if (node.supportsColumnar()) {
      return Optional.of(node).filter(UseBatches::canPassThrough);
    }
    Optional<SparkPlan> converted = Optional.empty();
    if (node instanceof FilterExec filter
        && Trees.conjuncts(filter.condition()).stream().allMatch(UseBatches::lowers)) {
      converted =
          inBatches(filter.child())
              .map(child -> new ArraylaneFilterExec(filter.condition(), child));
    } else if (node instanceof ProjectExec project
        && Trees.expressions(project.projectList()).stream()
            .map(Trees::unaliased)
            .allMatch(each -> each instanceof Attribute || lowers(each))) {
      converted =
          inBatches(project.child())
              .map(child -> new ArraylaneProjectExec(project.projectList(), child));
    }
    converted.ifPresent(operator -> operator.copyTagsFrom(node));
    return converted;
  }

  private static boolean canPassThrough(SparkPlan node) {
    return Scala.list(node.output()).stream()
        .allMatch(column -> ForwardingColumn.canForward(column.dataType()));
  }

  private static SparkPlan project(ProjectExec project) {
    if (Trees.expressions(project.projectList()).stream()
        .noneMatch(each -> Trees.any(each, Lowering::isWorthABatch))) {
      return project;
    }
    return inBatches(project)
        .orElseGet(
            () -> {
              Hoisting hoisting = new Hoisting();
              return over(
                  hoisting, project, Trees.<SparkPlan>mapExpressions(project, hoisting::rewrite));
            });
  }

  /** {@code rewritten} over a projection of the hoisted columns, or else {@code original}. */
  private static SparkPlan over(Hoisting hoisting, SparkPlan original, SparkPlan rewritten) {
    if (hoisting.columns().isEmpty()) {
      return original;
    }
    // Below an aggregate's sort, which then need not carry the vectors.
    SparkPlan input = original.children().head();
    boolean isSorted = input instanceof SortExec && original instanceof SortAggregateExec;
    List<SparkPlan> readers = isSorted ? List.of(rewritten, input) : List.of(rewritten);
    return inBatches(isSorted ? input.children().head() : input)
        .map(
            child -> {
              List<Expression> columns = new ArrayList<>(Trees.output(child));
              columns.removeIf(
                  column ->
                      readers.stream().noneMatch(reader -> mentions(reader, (Attribute) column)));
              columns.addAll(hoisting.columns());
              SparkPlan hoisted = new ArraylaneProjectExec(Trees.named(columns), child);
              return rewritten.withNewChildren(
                  Scala.seqOf(isSorted ? input.withNewChildren(Scala.seqOf(hoisted)) : hoisted));
            })
        .orElse(original);
  }

  /** An aggregate's {@code references} lack a floating key, which it normalises under one id. */
  private static boolean mentions(SparkPlan node, Attribute column) {
    return node.expressions().exists(each -> each.references().contains(column));
  }

  /** Only an argument that is evaluated for every row. */
  private static Expression hoistArgument(AggregateExpression call, Hoisting hoisting) {
    AggregateFunction function = call.aggregateFunction();
    List<Expression> varying =
        Trees.children(function).stream().filter(each -> !each.foldable()).toList();
    Expression sure =
        function instanceof MaxMinBy by
            ? by.orderingExpr()
            : varying.size() == 1 ? varying.get(0) : null;
    if (!UseRows.readsItsArguments(call)
        || call.filter().isDefined()
        || function instanceof First
        || function instanceof AnyValue) {
      return call;
    }
    return call.withNewChildren(
        Scala.seqOf(
            Trees.mapChildren(
                function, each -> each.equals(sure) ? hoisting.rewrite(each) : each)));
  }

  private static SparkPlan prune(TakeOrderedAndProjectExec top) {
    SortOrder order = top.sortOrder().head();
    if (!(top.child() instanceof ArraylaneProjectExec scores)
        || !(order.child() instanceof Attribute key)
        || !scores.computes(key, Call::isWorthABatch)
        || Primitives.of(key.dataType()).filter(type -> type != Primitive.LONG).isEmpty()
        || top.limit() < 1) {
      return top;
    }
    Ranking ranking = Rankings.of(order, top.limit(), top.sortOrder().size() > 1);
    return top.withNewChildren(Scala.seqOf(new ArraylaneTopKExec(key, ranking, scores)));
  }
}
