package io.arraylane.lowering;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.EmbeddingFunction;
import io.arraylane.function.Lambdas;
import io.arraylane.function.ListTransform;
import io.arraylane.function.SizeCheck;
import io.arraylane.function.list.RequireSize;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.lambda.ListTransformFunction;
import io.arraylane.lowering.Lowering.Declined;
import io.arraylane.lowering.Lowering.Lowered;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.type.Sizes;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Translates one expression into a tree of the core. The core computes every branch for every row,
 * and marks a row as failed instead of throwing, so a branch that is not taken does no harm.
 */
final class Lowerer {
  // Each node keeps buffers of its own.
  private static final int MAX_NODES = 256;

  private static final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(String reason) {
      super(reason, null, false, false);
    }
  }

  /** The body of one lambda. Its captures are computed in the scope around it, null for the row. */
  private record Scope(
      Scope outer, List<ExprId> variables, List<Expression> captured, List<LambdaBody> captures) {
    boolean isUsedBy(Expression expression) {
      return Trees.any(
          expression,
          node -> node instanceof NamedLambdaVariable each && variables.contains(each.exprId()));
    }
  }

  private final boolean inBatches;
  private final Kernels kernels;
  private final List<Expression> inputs = new ArrayList<>();
  private int nodes;
  // How many calls of list_transform enclose the node being lowered.
  private int ourLambdas;

  Lowerer(boolean inBatches, Kernels kernels) {
    this.inBatches = inBatches;
    this.kernels = kernels;
  }

  Lowering lower(Expression root) {
    if (!root.deterministic()) {
      return new Declined("it is not deterministic");
    }
    try {
      return new Lowered(lower(root, null, false), List.copyOf(inputs));
    } catch (Refusal refusal) {
      return new Declined(refusal.getMessage());
    }
  }

  /** {@code guarded} where Spark would evaluate the node only if a condition holds. */
  private LambdaBody lower(Expression node, Scope scope, boolean guarded) throws Refusal {
    ValueType type = typeOf(node);
    if (Constants.isConstant(node)) {
      return Constants.lower(node, type);
    } else if (++nodes > MAX_NODES) {
      throw new Refusal("it has over %d operations".formatted(MAX_NODES));
    } else if (scope == null) {
      return ofRow(node, type, guarded);
    } else if (node instanceof NamedLambdaVariable variable && scope.isUsedBy(variable)) {
      return new LambdaBody.Parameter(scope.variables().indexOf(variable.exprId()), type);
    } else if (scope.isUsedBy(node)) {
      return call(node, type, scope, guarded);
    }
    if (!scope.captured().contains(node)) {
      scope.captures().add(lower(node, scope.outer(), guarded));
      scope.captured().add(node);
    }
    return new LambdaBody.Capture(scope.captured().indexOf(node), type);
  }

  /** What the core cannot compute of a row, Spark may compute for it. */
  private LambdaBody ofRow(Expression node, ValueType type, boolean guarded) throws Refusal {
    int inputsBefore = inputs.size();
    try {
      return call(node, type, null, guarded);
    } catch (Refusal refusal) {
      if (!RowInput.isColumn(node) && !mayBeInput(node, type, guarded)) {
        throw refusal;
      }
      inputs.subList(inputsBefore, inputs.size()).clear();
      if (!inputs.contains(node)) {
        inputs.add(node);
      }
      return new LambdaBody.Parameter(inputs.indexOf(node), type);
    }
  }

  private boolean mayBeInput(Expression node, ValueType type, boolean guarded) {
    if (guarded
        && Trees.any(node, part -> !RowInput.isColumn(part) && !(part instanceof GetStructField))) {
      return false;
    }
    // A batch would copy such a list twice, hide a kernel call, or call a UDF past a LIMIT.
    return !inBatches
        || !(type.isList()
            || Trees.any(
                node,
                part ->
                    Lowering.isWorthwhile(part)
                        || part instanceof CodegenFallback
                        || part instanceof NonSQLExpression
                        || part instanceof UserDefinedExpression));
  }

  private LambdaBody call(Expression node, ValueType type, Scope scope, boolean guarded)
      throws Refusal {
    Expression simpler = Desugaring.of(node);
    if (!simpler.equals(node)) {
      return lower(simpler, scope, guarded);
    } else if (Lowering.isLambda(node)) {
      return lambda(node, scope, guarded);
    } else if (node instanceof SizeCheck check && check.dataType() instanceof ArrayType list) {
      return sizeCheck(check, list, scope, guarded);
    } else if (!Calls.knows(node)) {
      throw new Refusal(node.prettyName() + " is not vectorised");
    }
    boolean branches =
        node instanceof If || node instanceof Coalesce || node instanceof And || node instanceof Or;
    List<LambdaBody> arguments = new ArrayList<>();
    for (Expression argument : Trees.children(node)) {
      Expression readable =
          node instanceof EmbeddingFunction ? asDoublesIfDecimal(argument) : argument;
      arguments.add(lower(readable, scope, guarded || (branches && !arguments.isEmpty())));
    }
    BatchFunction function =
        Calls.of(node, type, kernels)
            .orElseThrow(
                () ->
                    new Refusal("this form of %s is not vectorised".formatted(node.prettyName())));
    return new LambdaBody.Call(function, arguments);
  }

  private LambdaBody lambda(Expression node, Scope outer, boolean guarded) throws Refusal {
    if (guarded && ourLambdas == 0) {
      // It may cost far more than the rows that pass the condition would.
      throw new Refusal("a condition guards the lambda");
    }
    List<Expression> children = Trees.children(node);
    int lists = children.size() - 1;
    List<LambdaBody> arguments = new ArrayList<>();
    for (Expression list : children.subList(0, lists)) {
      LambdaBody lowered = lower(list, outer, guarded);
      arguments.add(
          node instanceof ListTransform
              ? requireSize(lowered, node.dataType(), Validity.FAILED)
              : lowered);
    }
    LambdaFunction function = (LambdaFunction) children.get(lists);
    Scope scope =
        new Scope(
            outer,
            Lambdas.variables(function).stream().map(NamedLambdaVariable::exprId).toList(),
            new ArrayList<>(),
            new ArrayList<>());
    int enclosing = ourLambdas;
    LambdaBody body;
    try {
      ourLambdas += node instanceof ListTransform ? 1 : 0;
      body = lower(function.function(), scope, guarded);
    } finally {
      ourLambdas = enclosing;
    }
    arguments.addAll(scope.captures());
    return new LambdaBody.Call(
        new ListTransformFunction(lists, scope.captures().size(), body, Partitions::checkCancelled),
        arguments);
  }

  private LambdaBody sizeCheck(SizeCheck check, ArrayType type, Scope scope, boolean guarded)
      throws Refusal {
    Expression list = check.child(0);
    if (Sizes.any(type.elementType())) {
      list =
          new ArrayTransform(
              list,
              Lambdas.over(
                  (ArrayType) list.dataType(),
                  element ->
                      SizeCheck.ofCast(element, type.elementType(), check.nullOnMismatch())));
    }
    return requireSize(
        lower(list, scope, guarded),
        type,
        check.nullOnMismatch() ? Validity.NULL : Validity.FAILED);
  }

  private static LambdaBody requireSize(LambdaBody lists, DataType type, byte onMismatch) {
    return type instanceof FixedArrayType fixed
        ? new LambdaBody.Call(new RequireSize(lists.type(), fixed.size(), onMismatch), lists)
        : lists;
  }

  /** A query vector that is typed as {@code array(0.1, 0.2)} holds decimals. */
  private static Expression asDoublesIfDecimal(Expression vector) {
    return vector.dataType() instanceof ArrayType list
            && list.elementType() instanceof DecimalType
            && vector.foldable()
        ? Casts.of(vector, new ArrayType(DataTypes.DoubleType, true))
        : vector;
  }

  private static ValueType typeOf(Expression node) throws Refusal {
    return Primitives.valueType(node.dataType())
        .orElseThrow(
            () ->
                new Refusal(
                    "the type %s is not vectorised".formatted(Sizes.describe(node.dataType()))));
  }
}
