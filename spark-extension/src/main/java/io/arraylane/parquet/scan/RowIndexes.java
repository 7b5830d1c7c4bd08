package io.arraylane.parquet.scan;

import io.arraylane.batch.BorrowedBatch;
import io.arraylane.batch.CoreColumn;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.util.Iterator;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The index of every row of a split. It stands in for Spark's reader where that would give nothing
 * else, and would open the file again and box each index to do so.
 */
final class RowIndexes implements Iterator<ColumnarBatch> {
  private static final int BATCH_ROWS = 4096;

  private final Iterator<ListFile.RowGroup> groups;
  private final long[] indexes = new long[BATCH_ROWS];
  private long next;
  private long groupEnd;

  RowIndexes(ListFile file) {
    groups = file.rowGroups().iterator();
  }

  @Override
  public boolean hasNext() {
    return next < groupEnd || groups.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    if (next == groupEnd) {
      ListFile.RowGroup group = groups.next();
      next = group.firstRow();
      groupEnd = next + group.rows();
    }
    int rows = (int) Math.min(BATCH_ROWS, groupEnd - next);
    for (int i = 0; i < rows; i++) {
      indexes[i] = next + i;
    }
    next += rows;
    FlatVector column = new FlatVector(Primitive.LONG, indexes, 0, rows, Validity.ALL_VALID);
    return new BorrowedBatch(new ColumnVector[] {new CoreColumn(DataTypes.LongType, column)}, rows);
  }
}
