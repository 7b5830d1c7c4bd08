package io.arraylane.analysis.size;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayStructFields;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * The types that a plan's values would have if the sizes in files' metadata were true. Another
 * writer can make those false, so they never enter the plan's own types, where Spark or a function
 * could rely on them. They are traced from the files only when something asks.
 */
public final class SizeHints {
  private final Map<ExprId, DataType> columns = new HashMap<>();
  private final Map<Long, List<DataType>> definitions = new HashMap<>();
  private final BiFunction<Expression, SizeHints, Expression> change;

  private SizeHints(BiFunction<Expression, SizeHints, Expression> change) {
    this.change = change;
  }

  /** The type of each column of a resolved plan, with its declared and its hinted sizes. */
  public static List<DataType> ofOutput(LogicalPlan plan) {
    SizeHints hints = new SizeHints((node, unused) -> node);
    return hints.output(hints.visit(plan));
  }

  /** Changes each expression, subqueries included, given the hints of all that it can refer to. */
  static LogicalPlan rewrite(
      LogicalPlan plan, BiFunction<Expression, SizeHints, Expression> change) {
    return new SizeHints(change).visit(plan);
  }

  /** The type of a resolved expression, with its declared and its hinted sizes. */
  DataType of(Expression value) {
    DataType type = value.dataType();
    return Nesting.holdsLists(type) ? Sizes.complete(type, trace(value)) : type;
  }

  private DataType trace(Expression value) {
    if (value instanceof Attribute column) {
      DataType known = columns.get(column.exprId());
      return known != null ? known : StoredSizes.hinted(Trees.field(column));
    } else if (value instanceof NamedLambdaVariable variable) {
      return columns.getOrDefault(variable.exprId(), variable.dataType());
    } else if (value instanceof OuterReference outer) {
      return of((Expression) outer.e());
    } else if (value instanceof Alias alias) {
      DataType traced = of(alias.child());
      return Sizes.any(traced) || alias.explicitMetadata().isEmpty()
          ? traced
          : StoredSizes.hinted(Trees.field(alias.toAttribute()));
    } else if (value instanceof ScalarSubquery subquery) {
      return output(subquery.plan()).get(0);
    } else if (value instanceof GetArrayStructFields fields) {
      DataType struct = Nesting.parts(of(fields.child())).get(0);
      return new ArrayType(Nesting.parts(struct).get(fields.ordinal()), true);
    }
    boolean standsForFirstChild =
        value instanceof AggregateExpression
            || value instanceof WindowExpression
            || (value instanceof TransparentNode && !(value instanceof Relabel))
            || (value instanceof Cast cast && !Casts.isExplicit(cast));
    return standsForFirstChild ? of(value.children().head()) : ifDeclared(value);
  }

  /** A hint passes through a call exactly as a declared size would. */
  private DataType ifDeclared(Expression call) {
    try {
      Expression supposed = Trees.mapChildren(call, this::standIn);
      return (supposed.fastEquals(call) ? call : ResolveSizes.mend(supposed)).dataType();
    } catch (Exception theCallRefusesThoseSizes) {
      return call.dataType();
    }
  }

  private Expression standIn(Expression argument) {
    if (argument instanceof LambdaFunction lambda) {
      return new LambdaFunction(standIn(lambda.function()), lambda.arguments(), lambda.hidden());
    }
    DataType hinted = of(argument);
    return Sizes.same(hinted, argument.dataType())
        ? argument
        : new BoundReference(0, hinted, argument.nullable());
  }

  private LogicalPlan visit(LogicalPlan original) {
    // A union has the ids of its first branch, which the next may share.
    List<List<DataType>> branches = new ArrayList<>();
    LogicalPlan node =
        original.mapChildren(
            child -> {
              LogicalPlan visited = visit(child);
              if (original instanceof Union && visited.resolved()) {
                branches.add(output(visited));
              }
              return visited;
            });
    if (!node.childrenResolved()) {
      return node;
    }
    node = Trees.mapExpressions(node, this::visit);
    if (node.resolved()) {
      learnOutput(node, branches);
    }
    return node;
  }

  private Expression visit(Expression original) {
    Expression node =
        Trees.mapChildren(
            original,
            child -> {
              if (original instanceof HigherOrderFunction call
                  && child instanceof LambdaFunction lambda
                  && call.argumentsResolved()) {
                learnVariables(Scala.list(call.arguments()), Scala.list(lambda.arguments()));
              }
              return visit(child);
            });
    if (node instanceof SubqueryExpression subquery) {
      LogicalPlan plan = visit(subquery.plan());
      node = plan.fastEquals(subquery.plan()) ? node : subquery.withNewPlan(plan);
    } else if (node instanceof Alias alias && alias.resolved()) {
      columns.put(alias.exprId(), of(alias));
    }
    return change.apply(node, this);
  }

  /** A lambda's first variables are the elements of its call's lists, but for a fold's total. */
  private void learnVariables(List<Expression> arguments, List<NamedExpression> variables) {
    for (int i = 0; i < Math.min(arguments.size(), variables.size()); i++) {
      if (variables.get(i) instanceof NamedLambdaVariable variable
          && of(arguments.get(i)) instanceof ArrayType list
          && Sizes.erase(list.elementType()).sameType(Sizes.erase(variable.dataType()))) {
        columns.put(variable.exprId(), list.elementType());
      }
    }
  }

  private void learnOutput(LogicalPlan node, List<List<DataType>> branches) {
    if (node instanceof CTERelationDef definition) {
      definitions.put(definition.id(), output(definition));
    } else if (node instanceof CTERelationRef reference) {
      if (definitions.containsKey(reference.cteId())) {
        learn(Trees.output(node), List.of(definitions.get(reference.cteId())));
      }
    } else if (node instanceof Union) {
      learn(Trees.output(node), branches);
    } else if (node instanceof Expand expand) {
      learn(
          Trees.output(node),
          Scala.list(expand.projections()).stream()
              .map(row -> Scala.list(row).stream().map(this::of).toList())
              .toList());
    } else if (node instanceof Generate generate) {
      DataType row = Nesting.parts(of((Expression) generate.generator())).get(0);
      learn(Scala.list(generate.generatorOutput()), List.of(Nesting.parts(row)));
    } else if (node.children().isEmpty()) {
      learn(Trees.output(node), List.of(Nesting.parts(FileHints.of(node))));
    }
  }

  /** Each column takes the sizes that all sources have at its position. */
  private void learn(List<Attribute> output, List<List<DataType>> sources) {
    if (sources.stream().anyMatch(source -> source.size() != output.size())) {
      return;
    }
    for (int i = 0; i < output.size(); i++) {
      int position = i;
      List<DataType> types = sources.stream().map(source -> source.get(position)).toList();
      columns.put(output.get(i).exprId(), Sizes.common(types, output.get(i).dataType()));
    }
  }

  private List<DataType> output(LogicalPlan plan) {
    return Trees.output(plan).stream().map(this::of).toList();
  }
}
