package io.arraylane.parquet.scan;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.RowViews;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.type.Nesting;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Copies the rows of a reader that has no batches into batches. */
final class RowBatches {
  private static final int FIRST_CAPACITY = 256;
  private static final int BATCH_ROWS = 4096;
  // Characters and list elements, which can make a row any size.
  private static final int BATCH_ELEMENTS = 1 << 20;

  private RowBatches() {}

  /** A row may have further fields after those of the schema. */
  static scala.collection.Iterator<ColumnarBatch> of(
      StructType schema, Iterator<InternalRow> rows, Predicate<InternalRow> endsBatch) {
    StructType nullable = schema.asNullable();
    RowToColumnConverter converter = new RowToColumnConverter(nullable);
    WritableColumnVector[] vectors = OnHeapColumnVector.allocateColumns(FIRST_CAPACITY, nullable);
    WritableColumnVector[] parts =
        Arrays.stream(vectors)
            .flatMap(RowBatches::withChildren)
            .toArray(WritableColumnVector[]::new);
    ColumnarBatch batch = new ColumnarBatch(vectors);
    ProjectingInternalRow row = RowViews.firstFields(nullable);
    return Scala.iterator(
        Iterators.whileAny(
            rows,
            () -> {
              Arrays.stream(vectors).forEach(WritableColumnVector::reset);
              int count = 0;
              do {
                row.project(rows.next());
                converter.convert(row, vectors);
                count++;
              } while (!endsBatch.test(row)
                  && count < BATCH_ROWS
                  && elementsIn(parts) < BATCH_ELEMENTS
                  && rows.hasNext());
              batch.setNumRows(count);
              return batch;
            }));
  }

  /**
   * Ends a batch with its row group, so that a remote file need not hold the lists of many. If the
   * group's last row is deleted, the batch ends with the row after it.
   */
  static Predicate<InternalRow> atEndOfRowGroup(ListFile file, ColumnSplit columns) {
    int rowIndex = columns.others().fieldIndex(columns.rowIndex());
    return new Predicate<>() {
      private long previous = -1;
      private long groupEnd;

      @Override
      public boolean test(InternalRow row) {
        long index = row.getLong(rowIndex);
        boolean missedTheEnd = index >= groupEnd && previous != groupEnd - 1;
        if (index >= groupEnd) {
          ListFile.RowGroup group = file.rowGroupOf(index);
          groupEnd = group.firstRow() + group.rows();
        }
        previous = index;
        return missedTheEnd || index == groupEnd - 1;
      }
    };
  }

  private static Stream<WritableColumnVector> withChildren(WritableColumnVector vector) {
    // Spark's count of the children fails where there are none.
    DataType type = vector.dataType();
    boolean isNested =
        type instanceof StringType || type instanceof BinaryType || !Nesting.parts(type).isEmpty();
    return Stream.concat(
        Stream.of(vector),
        IntStream.range(0, isNested ? vector.getNumChildren() : 0)
            .mapToObj(vector::getChild)
            .flatMap(RowBatches::withChildren));
  }

  private static long elementsIn(WritableColumnVector[] vectors) {
    long elements = 0;
    for (WritableColumnVector vector : vectors) {
      elements += vector.getElementsAppended();
    }
    return elements;
  }
}
