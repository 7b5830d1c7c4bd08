package io.arraylane.lowering;

import io.arraylane.batch.ValueCopier;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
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

/** Evaluates one bound expression on the core, as batches of one row. For one thread. */
public final class RowProgram {
  private static final ValueVector[] NO_CAPTURES = {};

  private final Expression expression;
  private final LambdaBody body;
  private final List<Function<InternalRow, ValueVector>> inputs;
  private final ValueVector[] parameters;
  private final Object[] values;
  private final InternalRow row;

  RowProgram(Expression bound, int columns, Kernels kernels) {
    // Lambda variables hold state, which no other thread may share.
    expression =
        Trees.up(
            bound,
            node ->
                node instanceof NamedLambdaVariable each
                    ? new NamedLambdaVariable(
                        each.name(),
                        each.dataType(),
                        each.nullable(),
                        each.exprId(),
                        new AtomicReference<>())
                    : node);
    Lowering.Lowered lowered = (Lowering.Lowered) Lowering.forRows(expression, kernels);
    body = lowered.body();
    inputs = lowered.inputs().stream().map(input -> input(input, kernels)).toList();
    parameters = new ValueVector[inputs.size()];
    values = new Object[columns];
    row = new GenericInternalRow(values);
  }

  /** Sets a column of the row, to null for NULL. */
  public void set(int column, Object value) {
    values[column] = value;
  }

  public Object evaluate() {
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = inputs.get(i).apply(row);
    }
    ValueVector result = body.evaluate(1, parameters, NO_CAPTURES);
    return result.state(0) == Validity.FAILED
        ? bySpark(expression)
        : ValueCopier.toSpark(result, 0);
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

  private Function<InternalRow, ValueVector> input(Expression input, Kernels kernels) {
    ValueCopier copier = new ValueCopier(input.dataType());
    if (input instanceof BoundReference column) {
      return source -> copier.only(source, column.ordinal());
    }
    Expression computed = Trees.mapChildren(input, child -> RowPlacement.inside(child, kernels));
    return source -> {
      copier.clear();
      RowInput.addOrFail(copier, () -> new GenericInternalRow(new Object[] {bySpark(computed)}));
      return copier.build();
    };
  }
}
