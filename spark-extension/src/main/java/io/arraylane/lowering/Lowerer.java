package io.arraylane.lowering;

import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.Lambdas;
import io.arraylane.function.Verdict;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.type.Primitives;
import io.arraylane.type.Sizes;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.execution.ScalarSubquery;

/**
 * Translates one expression into a tree of batch functions, from the {@link BatchForm} of each
 * node. The tree computes every branch for every row, and marks a row as failed instead of
 * throwing, so a branch that is not taken does no harm.
 *
 * <p>A node is <i>guarded</i> where Spark would evaluate it only if a condition holds. A part of
 * the expression that has no batch form can become an <i>input</i>, which Spark computes row by
 * row.
 */
final class Lowerer {
  // Every branch runs for every row, and a tree is walked by recursion.
  private static final int MAX_NODES = 256;

  private static final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(String reason) {
      super(reason, null, false, false);
    }
  }

  /**
   * The body of one lambda. A part that uses none of its variables is a capture: it is computed
   * once for each list, in the {@code outer} scope. Outside all lambdas the scope is null.
   */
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
  // How many of our own lambda functions enclose the node being lowered.
  private int ourLambdas;

  Lowerer(boolean inBatches, Kernels kernels) {
    this.inBatches = inBatches;
    this.kernels = kernels;
  }

  Verdict<Lowering> lower(Expression root) {
    if (!root.deterministic()) {
      return Verdict.declined("it is not deterministic");
    }
    try {
      return Verdict.taken(new Lowering(lower(root, null, false), List.copyOf(inputs)));
    } catch (Refusal refusal) {
      return Verdict.declined(refusal.getMessage());
    }
  }

  private LambdaBody lower(Expression node, Scope scope, boolean guarded) throws Refusal {
    ValueType type = typeOf(node);
    if (isConstant(node)) {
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

  /** By row a subquery is an input: Spark may swap it for an equal one after the tree is built. */
  private boolean isConstant(Expression node) {
    return node.foldable() || (inBatches && node instanceof ScalarSubquery);
  }

  /** A node outside all lambdas. If it cannot be lowered, it may still become an input. */
  private LambdaBody ofRow(Expression node, ValueType type, boolean guarded) throws Refusal {
    int inputsBefore = inputs.size();
    try {
      return call(node, type, null, guarded);
    } catch (Refusal refusal) {
      if (!RowInput.isColumnOrField(node) && !mayBeInput(node, type, guarded)) {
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
    // An input is computed for every row, so none may stand under a condition.
    if (guarded) {
      return false;
    }
    // In a batch, a list would be copied twice, a costly call would run by row with no word in
    // EXPLAIN, and a user's code would be called for rows that a LIMIT drops.
    return !inBatches
        || !(type.isList()
            || Trees.any(
                node,
                part ->
                    Lowering.isWorthABatch(part)
                        || part instanceof CodegenFallback
                        || part instanceof NonSQLExpression
                        || part instanceof UserDefinedExpression));
  }

  private LambdaBody call(Expression node, ValueType type, Scope scope, boolean guarded)
      throws Refusal {
    Verdict<BatchForm> form =
        node instanceof Call call
            ? call.function().batchForm(call, type, kernels)
            : SparkForms.of(node, type, kernels);
    return build(form.orElseThrow(Refusal::new), node, scope, guarded);
  }

  /** {@code form} is the node's, or a part of it. */
  private LambdaBody build(BatchForm form, Expression node, Scope scope, boolean guarded)
      throws Refusal {
    if (form instanceof BatchForm.Value value) {
      return lower(value.expression(), scope, guarded);
    } else if (form instanceof BatchForm.Kernel kernel) {
      List<LambdaBody> arguments = new ArrayList<>();
      for (BatchForm argument : kernel.arguments()) {
        boolean maySkip = kernel.isConditional() && !arguments.isEmpty();
        arguments.add(build(argument, node, scope, guarded || maySkip));
      }
      return new LambdaBody.Call(kernel.function().get(), arguments);
    }
    return lambda((BatchForm.Lambda) form, node, scope, guarded);
  }

  private LambdaBody lambda(BatchForm.Lambda form, Expression node, Scope outer, boolean guarded)
      throws Refusal {
    if (guarded && ourLambdas == 0) {
      // Run for every row, it may cost far more than Spark spends on those that pass the condition.
      throw new Refusal("a condition guards the lambda");
    } else if (form.needsManyRows() && !inBatches && outer == null && !guarded) {
      throw new Refusal("only a batch of rows speeds up a fold that is not a floating sum");
    }
    List<LambdaBody> arguments = new ArrayList<>();
    for (BatchForm list : form.lists()) {
      arguments.add(build(list, node, outer, guarded));
    }
    Scope scope =
        new Scope(
            outer,
            Lambdas.variables(form.lambda()).stream().map(NamedLambdaVariable::exprId).toList(),
            new ArrayList<>(),
            new ArrayList<>());
    int enclosing = ourLambdas;
    LambdaBody body;
    try {
      ourLambdas += node instanceof Call ? 1 : 0;
      body = lower(form.lambda().function(), scope, guarded);
    } finally {
      ourLambdas = enclosing;
    }
    arguments.addAll(scope.captures());
    for (BatchForm other : form.others()) {
      arguments.add(build(other, node, outer, true));
    }
    return new LambdaBody.Call(form.maker().make(scope.captures().size(), body), arguments);
  }

  private static ValueType typeOf(Expression node) throws Refusal {
    return Primitives.valueType(node.dataType())
        .orElseThrow(
            () ->
                new Refusal(
                    "the type %s is not vectorised".formatted(Sizes.describe(node.dataType()))));
  }
}
