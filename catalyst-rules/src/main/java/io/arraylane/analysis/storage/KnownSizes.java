package io.arraylane.analysis.storage;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ArrayRepeat;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapFromArrays;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;

/**
 * The sizes that a query's column has before any row is read. Its type does not tell: to fit a
 * table, Spark casts each value to a plain list, or takes it apart and builds it again. So this
 * follows one list, given by its path of {@link Nesting#parts}, back to where it came from.
 */
final class KnownSizes {
  private final IntConsumer found;
  private final Map<ExprId, Expression> lambdaArguments = new HashMap<>();

  /**
   * The operator whose output an expression reads.
   *
   * @param isWhole whether every row of it is written. Otherwise, a filter may drop a union's
   *     branch
   */
  private record Input(LogicalPlan plan, boolean isWhole) {}

  private KnownSizes(IntConsumer found) {
    this.found = found;
  }

  /** Reports each size in {@code declared} with each that the column is known to have there. */
  static void forEach(
      LogicalPlan query, Attribute column, DataType declared, BiConsumer<Integer, Integer> report) {
    forEach(new Input(query, true), column, declared, List.of(), report);
  }

  private static void forEach(
      Input query,
      Attribute column,
      DataType declared,
      List<Integer> path,
      BiConsumer<Integer, Integer> report) {
    if (declared instanceof FixedArrayType fixed) {
      new KnownSizes(size -> report.accept(fixed.size(), size)).follow(column, path, query);
    }
    List<DataType> parts = Nesting.parts(declared);
    for (int i = 0; i < parts.size(); i++) {
      if (Sizes.any(parts.get(i))) {
        forEach(query, column, parts.get(i), join(path, List.of(i)), report);
      }
    }
  }

  private void follow(Expression value, List<Integer> path, Input input) {
    int claimed = sizeAt(value.dataType(), path);
    if (claimed != ANY_SIZE) {
      found.accept(claimed);
    } else if (value instanceof Attribute column) {
      followColumn(column, path, input);
    } else if (value instanceof Alias
        || value instanceof Cast
        || value instanceof Relabel
        || value instanceof AssertNotNull) {
      follow(value.children().head(), path, input);
    } else if (value instanceof If choice
        && choice.trueValue() instanceof Literal literal
        && literal.value() == null) {
      follow(choice.falseValue(), path, input);
    } else if (value instanceof GetStructField field) {
      follow(field.child(), join(List.of(field.ordinal()), path), input);
    } else if (value instanceof NamedLambdaVariable element
        && lambdaArguments.containsKey(element.exprId())) {
      follow(lambdaArguments.get(element.exprId()), join(List.of(0), path), input);
    } else if (!path.isEmpty()) {
      followPart(value, path.get(0), path.subList(1, path.size()), input);
    } else if (value instanceof CreateArray) {
      found.accept(value.children().size());
    } else if (value instanceof Literal literal && literal.value() instanceof ArrayData list) {
      found.accept(list.numElements());
    } else if (value instanceof ArrayRepeat repeat
        && repeat.right() instanceof Literal literal
        && literal.value() instanceof Integer count) {
      found.accept(Math.max(count, 0));
    } else if (value instanceof ArrayTransform transform) {
      follow(transform.argument(), path, input);
    }
  }

  private void followPart(Expression value, int part, List<Integer> rest, Input input) {
    if (value instanceof CreateArray) {
      Trees.children(value).forEach(element -> follow(element, rest, input));
    } else if (value instanceof CreateNamedStruct struct) {
      follow(struct.valExprs().apply(part), rest, input);
    } else if (value instanceof ArrayTransform transform
        && transform.function() instanceof LambdaFunction lambda) {
      lambdaArguments.put(lambda.arguments().head().exprId(), transform.argument());
      follow(lambda.function(), rest, input);
    } else if (value instanceof MapFromArrays) {
      follow(value.children().apply(part), join(List.of(0), rest), input);
    } else if (value instanceof MapKeys || value instanceof MapValues) {
      follow(value.children().head(), join(List.of(value instanceof MapKeys ? 0 : 1), rest), input);
    }
  }

  private void followColumn(Attribute column, List<Integer> path, Input input) {
    LogicalPlan plan = input.plan();
    int position =
        Trees.output(plan).stream().map(Attribute::exprId).toList().indexOf(column.exprId());
    if (position < 0) {
      return;
    } else if (plan instanceof Project project) {
      follow(
          (Expression) project.projectList().apply(position),
          path,
          new Input(project.child(), input.isWhole()));
    } else if (plan.children().size() == 1 || plan instanceof Join || plan instanceof WithCTE) {
      boolean keepsRows = plan instanceof SubqueryAlias || plan instanceof WithCTE;
      Scala.list(plan.children())
          .forEach(
              child -> followColumn(column, path, new Input(child, input.isWhole() && keepsRows)));
    } else if (plan instanceof Union && input.isWhole()) {
      Scala.list(plan.children())
          .forEach(
              branch -> follow(branch.output().apply(position), path, new Input(branch, true)));
    }
  }

  private static int sizeAt(DataType type, List<Integer> path) {
    if (path.isEmpty()) {
      return FixedArrayType.sizeOf(type);
    }
    List<DataType> parts = Nesting.parts(type);
    return path.get(0) < parts.size()
        ? sizeAt(parts.get(path.get(0)), path.subList(1, path.size()))
        : ANY_SIZE;
  }

  private static List<Integer> join(List<Integer> first, List<Integer> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
