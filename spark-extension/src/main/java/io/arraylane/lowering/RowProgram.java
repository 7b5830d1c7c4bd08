package io.arraylane.lowering;

import io.arraylane.eval.Workspace;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.sql.vectorized.ColumnarRow;

/**
 * Evaluates one bound expression on the core, as batches of one row. For one thread at a time. All
 * the programs of a thread borrow from one scratch, and have copied their result when they return.
 */
public final class RowProgram {
  private static final ValueVector[] NO_CAPTURES = {};

  private final Expression expression;
  private final LambdaBody body;
  private final List<Function<Scratch, ValueVector>> inputs;
  private final ValueVector[] parameters;
  private final Object[] values;
  private final InternalRow row;
  private Workspace workspace;

  RowProgram(Expression bound, Lowering lowered, int columns, Kernels kernels) {
    expression = withOwnVariables(bound);
    body = lowered.body();
    inputs =
        lowered.inputs().stream().map(input -> input(withOwnVariables(input), kernels)).toList();
    parameters = new ValueVector[inputs.size()];
    values = new Object[columns];
    row = new GenericInternalRow(values);
  }

  /** Spark's lambda variables hold state, which no other thread may share. */
  private static Expression withOwnVariables(Expression shared) {
    return Trees.up(
        shared,
        node ->
            node instanceof NamedLambdaVariable each
                ? new NamedLambdaVariable(
                    each.name(),
                    each.dataType(),
                    each.nullable(),
                    each.exprId(),
                    new AtomicReference<>())
                : node);
  }

  /** Sets a column of the row, to null for NULL. */
  public void set(int column, Object value) {
    values[column] = value;
  }

  public Object evaluate() {
    Scratch scratch = Scratch.ofThread();
    if (workspace == null || !workspace.scratch().equals(scratch)) {
      workspace = new Workspace(scratch, Partitions::checkCancelled);
    }
    int mark = scratch.mark();
    try {
      for (int i = 0; i < parameters.length; i++) {
        parameters[i] = inputs.get(i).apply(scratch);
      }
      ValueVector result = body.evaluate(1, parameters, NO_CAPTURES, workspace);
      // Spark raises the error of a failed row.
      return result.state(0) == Validity.FAILED
          ? bySpark(expression)
          : ValueCopier.toSpark(result, 0, expression.dataType());
    } finally {
      scratch.release(mark);
    }
  }

  /** Spark's interpreted expressions do not see NULL elements in a column, so they get a copy. */
  private Object bySpark(Expression part) {
    if (!(part instanceof GetStructField field && field.child() instanceof BoundReference)) {
      Arrays.setAll(
          values, i -> isInColumn(values[i]) ? InternalRow.copyValue(values[i]) : values[i]);
    }
    return part.eval(row);
  }

  private static boolean isInColumn(Object value) {
    return value instanceof ColumnarArray
        || value instanceof ColumnarMap
        || value instanceof ColumnarRow;
  }

  private Function<Scratch, ValueVector> input(Expression input, Kernels kernels) {
    ValueCopier copier = new ValueCopier(input.dataType());
    if (input instanceof BoundReference column) {
      return scratch -> copier.only(row, column.ordinal(), scratch);
    }
    Expression computed = Trees.mapChildren(input, child -> RowPlacement.inside(child, kernels));
    return scratch -> {
      copier.begin(1, scratch);
      RowInput.addOrFail(copier, () -> new GenericInternalRow(new Object[] {bySpark(computed)}));
      return copier.build();
    };
  }
}
