package io.arraylane.lowering;

import io.arraylane.batch.ColumnReader;
import io.arraylane.batch.FieldColumn;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Workspace;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Trees;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.SparkException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Runs a {@link BatchProgram} for one task. */
public final class BatchEvaluator {
  private static final ValueVector[] NO_CAPTURES = {};

  private final Expression expression;
  private final LambdaBody body;
  private final Workspace workspace;
  private final Scratch scratch;
  private final List<BiFunction<ColumnarBatch, Selection, ValueVector>> inputs;

  BatchEvaluator(Expression expression, Lowering lowered, Workspace workspace) {
    this.expression = expression;
    this.workspace = workspace;
    body = lowered.body();
    scratch = workspace.scratch();
    inputs = lowered.inputs().stream().map(this::input).toList();
  }

  /**
   * A value for each of at least one row. Only the result's memory stays on loan, until the caller
   * releases it. Throws {@link OversizedBatch} once the operator's results exceed its budget.
   */
  public ValueVector evaluate(ColumnarBatch batch, Selection rows) {
    int mark = scratch.mark();
    ValueVector[] parameters = new ValueVector[inputs.size()];
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = inputs.get(i).apply(batch, rows);
      OversizedBatch.checkBudget(rows.count(), scratch.lentBytes());
    }
    ValueVector result = body.evaluate(rows.count(), parameters, NO_CAPTURES, workspace);
    scratch.releaseAllBut(mark, result);
    OversizedBatch.checkBudget(rows.count(), scratch.lentBytes());
    if (scratch.lentBytes() > Scratch.BUDGET) {
      // One row cannot be split, but its result may be a small view that pins a large list.
      result = copyOfRow(result);
      scratch.releaseAllBut(mark, result);
    }
    return result;
  }

  private ValueVector copyOfRow(ValueVector row) {
    VectorBuilder copy = new VectorBuilder(body.type());
    copy.begin(1, scratch);
    copy.append(row, 0, 1);
    return copy.build();
  }

  /**
   * Throws the error of a failed row, by letting Spark evaluate that row. It never returns: the
   * return type lets a caller write {@code throw}.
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

  private BiFunction<ColumnarBatch, Selection, ValueVector> input(Expression input) {
    Optional<Function<ColumnarBatch, ColumnVector>> stored = column(input);
    if (stored.isPresent()) {
      ColumnReader reader = new ColumnReader(input.dataType(), scratch);
      return (batch, rows) -> reader.read(stored.get().apply(batch), rows);
    }
    UnsafeProjection projection = RowInput.projection(List.of(input));
    ValueCopier values = new ValueCopier(input.dataType());
    return (batch, rows) -> {
      values.begin(rows.count(), scratch);
      for (int i = 0; i < rows.count(); i++) {
        InternalRow row = batch.getRow(rows.position(i));
        RowInput.addOrFail(values, () -> projection.apply(row));
      }
      return values.build();
    };
  }

  /** Present for a column of the batch, and for a field of one at any depth. */
  private static Optional<Function<ColumnarBatch, ColumnVector>> column(Expression input) {
    if (input instanceof GetStructField field) {
      return column(field.child())
          .map(struct -> struct.andThen(each -> new FieldColumn(each, field.ordinal())));
    }
    return input instanceof BoundReference column
        ? Optional.of(batch -> batch.column(column.ordinal()))
        : Optional.empty();
  }
}
