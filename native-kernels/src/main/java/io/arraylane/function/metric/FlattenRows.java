package io.arraylane.function.metric;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.lang.reflect.Array;

/**
 * The rows of a matrix end to end, and then their size, in FLOAT or DOUBLE. A ragged matrix fails.
 * One that holds a NULL, or no number, gives NULL.
 */
public final class FlattenRows extends BatchFunction {
  private static final long serialVersionUID = 1L;

  public FlattenRows(Primitive type) {
    super(new ValueType(type, 1));
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    SequenceVector matrices = (SequenceVector) arguments[0];
    VectorBuilder lists = new VectorBuilder(type());
    lists.begin(rows, workspace.scratch());
    for (int row = 0; row < rows; row++) {
      byte state = matrices.state(row);
      if (state == Validity.VALID) {
        Matrix matrix = Matrix.at(matrices, row);
        state =
            matrix.state() == Validity.VALID && matrix.width() < 1 ? Validity.NULL : matrix.state();
        if (state == Validity.VALID) {
          append(matrix, lists.elements());
          OversizedBatch.check(rows, lists.totalRows());
        }
      }
      lists.endRows(1, state);
    }
    return lists.build();
  }

  private static void append(Matrix matrix, VectorBuilder elements) {
    for (int row = 0; row < matrix.height(); row++) {
      elements.append(matrix.elements(), matrix.start(row), matrix.width());
    }
    Array.setFloat(elements.reserveValues(1), elements.rows(), (float) matrix.width());
    elements.endRows(1, Validity.VALID);
  }
}
