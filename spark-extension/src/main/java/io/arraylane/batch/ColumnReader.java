package io.arraylane.batch;

import io.arraylane.function.CoreBacked;
import io.arraylane.shim.HeapArrays;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListViewVector;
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
  private final Gather gather = new Gather();
  private final Buffer positionScratch = new Buffer();
  private final Buffer startScratch = new Buffer();
  private final Buffer sizeScratch = new Buffer();
  private final Buffer stateScratch = new Buffer();

  public ColumnReader(DataType type) {
    this.type = Primitives.valueType(type).orElseThrow();
    copier = new ValueCopier(type);
  }

  /** At least one row. Valid until the next call, and for no longer than the column is. */
  public ValueVector read(ColumnVector column, Selection rows) {
    if (column instanceof SelectedColumn selected) {
      return read(selected.source, compose(selected.selection, rows));
    } else if (column instanceof CoreBacked core) {
      return gather.take(core.vector(), rows);
    } else if (column instanceof ConstantColumnVector) {
      return new ConstantVector(copy(column, rows.slice(0, 1)), rows.count());
    }
    if (type.depth() == 0 && inPlace(column) instanceof FlatVector flat) {
      return gather.take(flat, rows);
    }
    if (type.depth() == 1
        && column instanceof OnHeapColumnVector lists
        && inPlace(lists.arrayData()) instanceof FlatVector flat) {
      return view(lists, flat, rows);
    }
    return copy(column, rows);
  }

  /** About how large a row's list is. It never raises the error of a failed row. */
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

  private Selection compose(Selection outer, Selection inner) {
    if (inner.isRange()) {
      return outer.slice(inner.position(0), inner.count());
    }
    int[] positions = positionScratch.ints(inner.count());
    for (int i = 0; i < inner.count(); i++) {
      positions[i] = outer.position(inner.position(i));
    }
    return Selection.of(positions, inner.count());
  }

  /** Null unless the values lie decoded in a Java array. */
  private ValueVector inPlace(ColumnVector column) {
    Object values = HeapArrays.values(column, type.leaf());
    if (values == null) {
      return null;
    }
    FlatVector flat = FlatVector.of(type.leaf(), values);
    return column.hasNull() ? flat.withValidity(Validity.of(HeapArrays.nulls(column))) : flat;
  }

  // Spark's NULL and empty rows each own a child slot, so offsets need not be adjacent.
  private ValueVector view(OnHeapColumnVector lists, FlatVector elements, Selection rows) {
    int count = rows.count();
    int[] starts = startScratch.ints(count);
    int[] sizes = sizeScratch.ints(count);
    byte[] states = stateScratch.bytes(count);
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
    copier.clear();
    for (int i = 0; i < rows.count(); i++) {
      row.rowId = rows.position(i);
      copier.add(row, 0);
    }
    return copier.build();
  }
}
