package io.arraylane.parquet.scan;

import io.arraylane.batch.CoreColumn;
import io.arraylane.batch.SelectedColumn;
import io.arraylane.interop.Errors;
import io.arraylane.parquet.decode.ListColumn;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.Selection;
import io.arraylane.vector.SequenceVector;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The batches of one split: each is a run of consecutive rows from one of Spark's batches, beside
 * the lists of the same rows. All reading happens in {@link #hasNext}, where Spark adds the file's
 * name to an error.
 */
final class StitchedBatches extends AbstractIterator<ColumnarBatch> implements Closeable {
  private final ListFile file;
  private final Supplier<Iterator<ColumnarBatch>> openOthers;
  private final int batchBytes;
  private final ReaderMetrics metrics;
  private final List<ListColumn> lists;
  private final StructField[] fields;
  private final boolean[] isList;
  private final int rowIndexColumn;
  private final boolean hidesRowIndex;

  private Iterator<ColumnarBatch> others;
  private ColumnarBatch source;
  private int sourceRows;
  private int taken;
  private ColumnarBatch ready;
  private boolean closed;

  StitchedBatches(
      ColumnSplit columns,
      ListFile file,
      Supplier<Iterator<ColumnarBatch>> openOthers,
      int batchBytes,
      ReaderMetrics metrics) {
    this.file = file;
    this.openOthers = openOthers;
    this.batchBytes = batchBytes;
    this.metrics = metrics;
    lists =
        file.layouts().stream()
            .map(layout -> new ListColumn(file, layout, batchBytes, metrics.pages()))
            .toList();
    fields = columns.required().fields();
    isList = new boolean[fields.length];
    for (int i = 0; i < fields.length; i++) {
      isList[i] = ColumnSplit.isServed(fields[i]);
    }
    rowIndexColumn = columns.others().fieldIndex(ColumnSplit.ROW_INDEX);
    hidesRowIndex = columns.addsRowIndex();
  }

  @Override
  public boolean hasNext() {
    try {
      if (ready == null && !closed) {
        if (hasSourceRows()) {
          ready = stitch();
        } else {
          close();
        }
      }
      return ready != null;
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    ColumnarBatch batch = ready;
    ready = null;
    return batch;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (file) {
        if (others instanceof Closeable closeable) {
          closeable.close();
        }
      }
    }
  }

  private boolean hasSourceRows() {
    if (others == null) {
      others = openOthers.get();
    }
    while (taken == sourceRows && others.hasNext()) {
      source = others.next();
      sourceRows = source.numRows();
      taken = 0;
    }
    return taken < sourceRows;
  }

  private ColumnarBatch stitch() throws IOException {
    long started = System.nanoTime();
    ColumnVector rowIndexes = source.column(rowIndexColumn);
    long firstRow = rowIndexes.getLong(taken);
    ListFile.RowGroup group = file.rowGroupOf(firstRow);
    int wanted = (int) Math.max(1, Math.min(sourceRows - taken, batchBytes / group.bytesPerRow()));
    wanted = consecutiveRows(rowIndexes, wanted);
    int rows = wanted;
    for (ListColumn list : lists) {
      rows = Math.min(rows, list.prepare(group, firstRow, wanted));
    }

    ColumnVector[] columns =
        new ColumnVector[source.numCols() + lists.size() - (hidesRowIndex ? 1 : 0)];
    boolean equalSized = true;
    int nextList = 0;
    int nextOther = 0;
    for (int i = 0; i < columns.length; i++) {
      if (i < fields.length && isList[i]) {
        SequenceVector vector = lists.get(nextList++).take(rows);
        equalSized &= vector instanceof FixedSizeListVector;
        columns[i] = new CoreColumn(fields[i].dataType(), vector);
      } else {
        nextOther += hidesRowIndex && nextOther == rowIndexColumn ? 1 : 0;
        columns[i] = SelectedColumn.of(source.column(nextOther++), Selection.range(taken, rows));
      }
    }
    taken += rows;
    metrics.rows().add(rows);
    metrics.equalSizedRows().add(equalSized ? rows : 0);
    metrics.time().add(System.nanoTime() - started);
    return new ColumnarBatch(columns, rows);
  }

  /** A filter on the page index leaves gaps between the rising row indexes. */
  private int consecutiveRows(ColumnVector rowIndexes, int limit) {
    long first = rowIndexes.getLong(taken);
    int rows = limit;
    while (rowIndexes.getLong(taken + rows - 1) != first + rows - 1) {
      rows--;
    }
    return rows;
  }
}
