package io.arraylane.parquet.scan;

import io.arraylane.batch.SelectedColumn;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.vector.Selection;
import java.util.Iterator;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Another reader's batches, with only the {@link WantedRows}. It stops after the last of those. */
final class WantedBatches implements Iterator<ColumnarBatch> {
  private final Iterator<ColumnarBatch> all;
  private final int rowIndexColumn;
  private final WantedRows wanted;
  private final long endRow;
  private long nextWanted;

  /** For a split that holds the rows from {@code firstRow} up to {@code endRow}. */
  WantedBatches(
      Iterator<ColumnarBatch> all,
      int rowIndexColumn,
      WantedRows wanted,
      long firstRow,
      long endRow) {
    this.all = all;
    this.rowIndexColumn = rowIndexColumn;
    this.wanted = wanted;
    this.endRow = endRow;
    nextWanted = wanted.next(firstRow);
  }

  @Override
  public boolean hasNext() {
    return nextWanted < endRow && all.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    ColumnarBatch batch = all.next();
    ColumnVector indexes = batch.column(rowIndexColumn);
    int[] kept = new int[batch.numRows()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      long index = indexes.getLong(row);
      if (index >= nextWanted) {
        kept[count] = row;
        count += index == nextWanted || wanted.contains(index) ? 1 : 0;
        nextWanted = wanted.next(index + 1);
      }
    }
    return SelectedColumn.of(batch, Selection.of(kept, count));
  }
}
