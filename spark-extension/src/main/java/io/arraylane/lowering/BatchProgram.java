package io.arraylane.lowering;

import io.arraylane.batch.ColumnReader;
import io.arraylane.batch.ValueCopier;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.vector.Selection;
import io.arraylane.vector.ValueVector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.SparkException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Evaluates one bound expression over batches. For one task. */
public final class BatchProgram {
  private static final ValueVector[] NO_CAPTURES = {};

  private final Expression expression;
  private final LambdaBody body;
  private final List<BiFunction<ColumnarBatch, Selection, ValueVector>> inputs;

  /** For an expression that {@link Lowering#forBatches} accepts. */
  public BatchProgram(Expression bound, Kernels kernels) {
    Lowering.Lowered lowered = (Lowering.Lowered) Lowering.forBatches(bound, kernels);
    expression = bound;
    body = lowered.body();
    inputs = lowered.inputs().stream().map(BatchProgram::input).toList();
  }

  /**
   * A value for each of at least one row, until the next call. May throw {@link OversizedBatch}.
   */
  public ValueVector evaluate(ColumnarBatch batch, Selection rows) {
    ValueVector[] parameters = new ValueVector[inputs.size()];
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = inputs.get(i).apply(batch, rows);
    }
    return body.evaluate(rows.count(), parameters, NO_CAPTURES);
  }

  /**
   * The error of a failed row, found by letting Spark evaluate it. Throws it; write {@code throw}.
   */
  public RuntimeException raise(ColumnarBatch batch, int row) {
    // Spark's interpreted lambdas do not see NULL elements in a column, so they get a copy.
    List<Expression> columns = new ArrayList<>();
    Expression onCopy =
        Trees.up(
            expression,
            node -> {
              if (!(node instanceof BoundReference)) {
                return node;
              }
              columns.add(node);
              return new BoundReference(columns.size() - 1, node.dataType(), true);
            });
    RowInput.projection(List.of(onCopy))
        .apply(RowInput.projection(columns).apply(batch.getRow(row)));
    throw Errors.rethrow(
        SparkException.internalError("A row failed in a batch, but not alone: " + expression));
  }

  private static BiFunction<ColumnarBatch, Selection, ValueVector> input(Expression input) {
    if (input instanceof BoundReference column) {
      ColumnReader reader = new ColumnReader(column.dataType());
      return (batch, rows) -> reader.read(batch.column(column.ordinal()), rows);
    }
    UnsafeProjection projection = RowInput.projection(List.of(input));
    ValueCopier values = new ValueCopier(input.dataType());
    return (batch, rows) -> {
      values.clear();
      for (int i = 0; i < rows.count(); i++) {
        InternalRow row = batch.getRow(rows.position(i));
        RowInput.addOrFail(values, () -> projection.apply(row));
      }
      return values.build();
    };
  }
}
