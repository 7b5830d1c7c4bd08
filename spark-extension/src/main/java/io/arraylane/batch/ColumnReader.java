package io.arraylane.batch;

import io.arraylane.function.value.ColumnView;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.type.Primitives;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;

/**
 * Shows rows of any Spark column as a core vector: in place where the layout allows, else a copy.
 */
public final class ColumnReader {
  private final ValueType type;
  private final ValueCopier copier;
  private final ColumnView inPlace;
  private final Scratch scratch;

  public ColumnReader(DataType type, Scratch scratch) {
    this.type = Primitives.valueType(type).orElseThrow();
    this.scratch = scratch;
    copier = new ValueCopier(type);
    inPlace = new ColumnView(this.type.leaf());
  }

  /**
   * Reads at least one row. The result lasts as long as both the column and the scratch's loans.
   */
  public ValueVector read(ColumnVector column, Selection rows) {
    if (column instanceof SelectedColumn selected) {
      return read(selected.source, compose(selected.selection, rows));
    } else if (column instanceof FieldColumn field && !field.struct.hasNull()) {
      return read(field.source, rows);
    } else if (column instanceof ConstantColumnVector) {
      return new ConstantVector(copy(column, rows.slice(0, 1)), rows.count());
    }
    ValueVector whole = inPlace.of(column);
    if (whole != null) {
      return Gather.take(whole, rows, scratch);
    }
    if (column.dataType() instanceof ArrayType
        && type.depth() == 1
        && column instanceof OnHeapColumnVector lists
        && inPlace.of(lists.arrayData()) instanceof FlatVector flat) {
      return view(lists, flat, rows);
    }
    return copy(column, rows);
  }

  /** About how many bytes a row's list takes. It never raises the error of a failed row. */
  public static long bytesAt(ColumnVector column, int row) {
    if (column instanceof SelectedColumn selected) {
      return bytesAt(selected.source, selected.at(row));
    }
    return column instanceof FailingColumn || column.isNullAt(row)
        ? 0
        : bytes(column.getArray(row), ((ArrayType) column.dataType()).elementType());
  }

  private static long bytes(ArrayData list, DataType element) {
    return list.numElements()
        * (element instanceof ArrayType inner && list.numElements() > 0 && !list.isNullAt(0)
            ? bytes(list.getArray(0), inner.elementType())
            : element.defaultSize());
  }

  /** The rows of {@code outer} that {@code inner} picks. */
  private Selection compose(Selection outer, Selection inner) {
    if (inner.isRange()) {
      return outer.slice(inner.position(0), inner.count());
    }
    int[] positions = scratch.ints(inner.count());
    for (int i = 0; i < inner.count(); i++) {
      positions[i] = outer.position(inner.position(i));
    }
    return Selection.of(positions, inner.count());
  }

  // Views, since Spark leaves a gap in the elements for each NULL or empty row.
  private ValueVector view(OnHeapColumnVector lists, FlatVector elements, Selection rows) {
    int count = rows.count();
    int[] starts = scratch.ints(count);
    int[] sizes = scratch.ints(count);
    byte[] states = scratch.bytes(count);
    for (int i = 0; i < count; i++) {
      int row = rows.position(i);
      boolean isNull = lists.isNullAt(row);
      states[i] = isNull ? Validity.NULL : Validity.VALID;
      starts[i] = isNull ? 0 : lists.getArrayOffset(row);
      sizes[i] = isNull ? 0 : lists.getArrayLength(row);
    }
    return new ListViewVector(
        elements,
        starts,
        sizes,
        0,
        count,
        lists.hasNull() ? Validity.of(states) : Validity.ALL_VALID);
  }

  private ValueVector copy(ColumnVector column, Selection rows) {
    ColumnarBatchRow row = new ColumnarBatchRow(new ColumnVector[] {column});
    copier.begin(rows.count(), scratch);
    for (int i = 0; i < rows.count(); i++) {
      row.rowId = rows.position(i);
      copier.add(row, 0);
    }
    return copier.build();
  }
}
