package io.arraylane.batch;

import io.arraylane.vector.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Chosen rows of a column, without a copy. Spark's batches have no selection of their own. */
public final class SelectedColumn extends ForwardingColumn {
  final Selection selection;
  private final List<ColumnVector> parts = new ArrayList<>();

  private SelectedColumn(ColumnVector source, Selection selection) {
    super(source);
    this.selection = selection;
  }

  public static ColumnVector of(ColumnVector column, Selection rows) {
    boolean isPrefix = rows.isRange() && rows.position(0) == 0;
    return isPrefix || column instanceof ConstantColumnVector
        ? column
        : new SelectedColumn(column, rows);
  }

  public static ColumnarBatch of(ColumnarBatch batch, Selection rows) {
    ColumnVector[] columns = new ColumnVector[batch.numCols()];
    Arrays.setAll(columns, i -> of(batch.column(i), rows));
    return new BorrowedBatch(columns, rows.count());
  }

  @Override
  int at(int row) {
    return selection.position(row);
  }

  @Override
  int rows() {
    return selection.count();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    // A struct's fields have a value for each row, so they need the selection too. The elements
    // of lists and maps are found by offset, so they do not.
    if (type instanceof ArrayType || type instanceof MapType) {
      return source.getChild(ordinal);
    }
    while (parts.size() <= ordinal) {
      parts.add(new SelectedColumn(source.getChild(parts.size()), selection));
    }
    return parts.get(ordinal);
  }
}
