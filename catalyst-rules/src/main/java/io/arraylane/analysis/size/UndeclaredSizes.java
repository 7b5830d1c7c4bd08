package io.arraylane.analysis.size;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * Follows sizes that are not in a plan's types, from where they arise to its output: through
 * aliases, lambdas, subqueries, unions and common tables. A subclass says where they arise.
 */
abstract sealed class UndeclaredSizes extends SizeTracer permits SizeHints, KnownSizes {
  private final Map<ExprId, DataType> columns = new HashMap<>();

  /** The type of an expression that does not merely stand for another. */
  abstract DataType ofCall(Expression call);

  /** The type of a column whose origin is out of sight. */
  DataType ofUnseen(Attribute column) {
    return column.dataType();
  }

  /** The types of the columns of a relation. */
  List<DataType> ofLeaf(LogicalPlan relation) {
    return Trees.output(relation).stream().map(Attribute::dataType).toList();
  }

  /** The type of one of the node's columns, whose rows come from sources of these types. */
  DataType merge(LogicalPlan node, List<DataType> types, DataType own) {
    return Sizes.common(types, own);
  }

  /** What is to replace an expression, once all that it can refer to has been traced. */
  Expression change(Expression node) {
    return node;
  }

  /** The type of a resolved expression, with its declared and its traced sizes. */
  @Override
  final DataType of(Expression value) {
    DataType type = value.dataType();
    return Nesting.holdsLists(type) ? Sizes.complete(type, trace(value)) : type;
  }

  private DataType trace(Expression value) {
    if (value instanceof Attribute column) {
      DataType known = columns.get(column.exprId());
      return known != null ? known : ofUnseen(column);
    } else if (value instanceof NamedLambdaVariable variable) {
      return columns.getOrDefault(variable.exprId(), variable.dataType());
    } else if (value instanceof OuterReference outer) {
      return of((Expression) outer.e());
    } else if (value instanceof Alias alias) {
      DataType traced = of(alias.child());
      return Sizes.any(traced) || alias.explicitMetadata().isEmpty()
          ? traced
          : ofUnseen(alias.toAttribute());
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
    return standsForFirstChild ? of(value.children().head()) : ofCall(value);
  }

  /** The type that the call would have if the traced sizes of its arguments were declared. */
  final DataType ifDeclared(Expression call) {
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
    DataType traced = of(argument);
    return Sizes.same(traced, argument.dataType())
        ? argument
        : new BoundReference(0, traced, argument.nullable());
  }

  @Override
  final LogicalPlan visitExpressions(LogicalPlan node) {
    return Trees.mapExpressions(node, this::visit);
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
    return change(node);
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

  @Override
  final LogicalPlan visitOutput(LogicalPlan node, List<List<DataType>> sources) {
    if (!node.resolved()) {
      return node;
    } else if (node instanceof Generate generate) {
      DataType row = Nesting.parts(of((Expression) generate.generator())).get(0);
      learn(node, Scala.list(generate.generatorOutput()), List.of(Nesting.parts(row)));
    } else if (node.children().isEmpty() && !(node instanceof CTERelationRef)) {
      learn(node, Trees.output(node), List.of(ofLeaf(node)));
    } else {
      learn(node, Trees.output(node), sources);
    }
    return node;
  }

  private void learn(LogicalPlan node, List<Attribute> output, List<List<DataType>> rows) {
    if (rows.isEmpty() || rows.stream().anyMatch(row -> row.size() != output.size())) {
      return;
    }
    for (int i = 0; i < output.size(); i++) {
      int position = i;
      List<DataType> types = rows.stream().map(row -> row.get(position)).toList();
      columns.put(output.get(i).exprId(), merge(node, types, output.get(i).dataType()));
    }
  }
}
