package io.arraylane.parquet.scan;

import io.arraylane.batch.BorrowedBatch;
import io.arraylane.batch.CoreColumn;
import io.arraylane.batch.FieldColumn;
import io.arraylane.batch.SelectedColumn;
import io.arraylane.batch.StructColumn;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.ListColumn;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.Selection;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The batches of one split: each is a stretch of one of the other reader's batches, beside the
 * lists of the same rows. All reading happens in {@link #hasNext}, where Spark adds the file's name
 * to an error.
 */
final class StitchedBatches extends AbstractIterator<ColumnarBatch> {
  // Rows that are decoded together span no more, however small their lists.
  private static final int MAX_SPAN = 1 << 14;

  private final ColumnSplit columns;
  private final ListFile file;
  private final Iterator<ColumnarBatch> others;
  private final int batchBytes;
  private final ReaderMetrics metrics;
  private final List<ListColumn> lists;
  private final int rowIndexColumn;
  private final Buffer positions = new Buffer();

  private ColumnarBatch source;
  private int sourceRows;
  private int taken;
  private ColumnarBatch ready;

  // The batch being stitched: the rows of the file that it spans, and which of them it has.
  private int span;
  private Selection kept;
  private int nextList;
  private boolean areEqualSized;

  StitchedBatches(
      ColumnSplit columns,
      ListFile file,
      Iterator<ColumnarBatch> others,
      int batchBytes,
      ReaderMetrics metrics) {
    this.columns = columns;
    this.file = file;
    this.batchBytes = batchBytes;
    this.metrics = metrics;
    lists =
        file.layouts().stream()
            .map(layout -> new ListColumn(file, layout, batchBytes, metrics.pages()))
            .toList();
    rowIndexColumn = columns.others().fieldIndex(columns.rowIndex());
    this.others =
        file.wanted().isAll()
            ? others
            : Scala.iterator(
                new WantedBatches(
                    Scala.iterator(others),
                    rowIndexColumn,
                    file.wanted(),
                    file.firstRow(),
                    file.endRow()));
  }

  @Override
  public boolean hasNext() {
    try {
      if (ready == null && hasSourceRows()) {
        ready = stitch();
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

  private boolean hasSourceRows() {
    while (taken == sourceRows && others.hasNext()) {
      source = others.next();
      sourceRows = source.numRows();
      taken = 0;
    }
    return taken < sourceRows;
  }

  private ColumnarBatch stitch() throws IOException {
    long started = System.nanoTime();
    ColumnVector indexes = source.column(rowIndexColumn);
    long first = indexes.getLong(taken);
    ListFile.RowGroup group = file.rowGroupOf(first);
    long room =
        Math.min(
            group.firstRow() + group.rows() - first,
            Math.max(1, Math.min(MAX_SPAN, batchBytes / group.bytesPerRow())));
    int wanted = (int) (indexes.getLong(taken + rowsWithin(indexes, (int) room) - 1) - first + 1);
    span = wanted;
    for (ListColumn list : lists) {
      span = Math.min(span, list.prepare(group, first, wanted));
    }
    int rows = rowsWithin(indexes, span);
    kept = rows == span ? Selection.range(0, rows) : gaps(indexes, rows);
    nextList = 0;
    areEqualSized = true;
    Selection stretch = Selection.range(taken, rows);
    // Not a stream, which the JIT compiler would take most of a second to inline here.
    List<ColumnVector> theirs = new ArrayList<>();
    for (int i = 0; i < source.numCols(); i++) {
      theirs.add(SelectedColumn.of(source.column(i), stretch));
    }
    List<ColumnVector> all =
        fields(columns.required(), columns.lists(), columns.others(), theirs::get, 0);
    // The partition's values come last.
    all.addAll(theirs.subList(columns.others().length(), theirs.size()));
    taken += rows;
    metrics.rows().add(rows);
    metrics.equalSizedRows().add(areEqualSized ? rows : 0);
    metrics.time().add(System.nanoTime() - started);
    return new BorrowedBatch(all.toArray(ColumnVector[]::new), rows);
  }

  /** How many of the next rows lie among so many of the file. Their indexes rise, with gaps. */
  private int rowsWithin(ColumnVector indexes, int fileRows) {
    long end = indexes.getLong(taken) + fileRows;
    int rows = Math.min(fileRows, sourceRows - taken);
    while (indexes.getLong(taken + rows - 1) >= end) {
      rows--;
    }
    return rows;
  }

  /** A filter on the page index leaves gaps, and so do a table's deleted rows. */
  private Selection gaps(ColumnVector indexes, int rows) {
    int[] within = positions.ints(rows);
    for (int i = 0; i < rows; i++) {
      within[i] = (int) (indexes.getLong(taken + i) - indexes.getLong(taken));
    }
    return Selection.of(within, rows);
  }

  /** Both parts have their fields in the order of the whole. */
  private List<ColumnVector> fields(
      StructType whole,
      StructType ours,
      StructType theirs,
      IntFunction<ColumnVector> other,
      int depth) {
    List<ColumnVector> fields = new ArrayList<>();
    int nextOurs = 0;
    int nextTheirs = 0;
    for (StructField field : whole.fields()) {
      StructField mine = isAt(ours, nextOurs, field) ? ours.fields()[nextOurs++] : null;
      StructField rest = isAt(theirs, nextTheirs, field) ? theirs.fields()[nextTheirs++] : null;
      ColumnVector column = rest == null ? null : other.apply(nextTheirs - 1);
      if (mine == null) {
        fields.add(column);
      } else if (field.dataType() instanceof StructType struct) {
        ListColumn witness = lists.get(nextList);
        List<ColumnVector> inner =
            fields(
                struct,
                (StructType) mine.dataType(),
                rest == null ? new StructType() : (StructType) rest.dataType(),
                i -> new FieldColumn(column, i),
                depth + 1);
        fields.add(
            new StructColumn(
                struct,
                inner.toArray(ColumnVector[]::new),
                picked(witness.structs(depth, span)),
                kept.count()));
      } else {
        SequenceVector vector = lists.get(nextList++).take(span);
        areEqualSized &= vector instanceof FixedSizeListVector;
        fields.add(SelectedColumn.of(new CoreColumn(field.dataType(), vector), kept));
      }
    }
    return fields;
  }

  private static boolean isAt(StructType part, int position, StructField field) {
    return position < part.length() && part.fields()[position].name().equals(field.name());
  }

  private Validity picked(Validity spanned) {
    if (spanned.isAllValid() || kept.isRange()) {
      return spanned;
    }
    byte[] states = new byte[kept.count()];
    for (int i = 0; i < states.length; i++) {
      states[i] = spanned.state(kept.position(i));
    }
    return Validity.of(states);
  }
}
