package io.arraylane.exec;

import io.arraylane.batch.ColumnReader;
import io.arraylane.batch.SelectedColumn;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Stride;
import io.arraylane.eval.Workspace;
import io.arraylane.interop.Partitions;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Feeds a step with slices of each batch that are small enough to stay in cache, and whose results
 * fit the operator's memory budget.
 */
final class SlicedBatches implements Iterator<ColumnarBatch> {
  private static final int SAMPLED_ROWS = 8;

  private final Iterator<ColumnarBatch> input;
  private final BatchStep step;
  private final int[] listColumns;
  private final int batchBytes;
  private final BatchMetrics metrics;
  private final Scratch scratch = new Scratch();
  private final Stride stride = new Stride(1 << 16);

  private ColumnarBatch batch;
  private int done;
  private int sliceRows;
  private ColumnarBatch last;

  SlicedBatches(
      Iterator<ColumnarBatch> input,
      BatchOperator.StepFactory steps,
      int[] listColumns,
      int batchBytes,
      BatchMetrics metrics) {
    this.input = input;
    this.step = steps.create(new Workspace(scratch, Partitions::checkCancelled));
    this.listColumns = listColumns;
    this.batchBytes = batchBytes;
    this.metrics = metrics;
  }

  @Override
  public boolean hasNext() {
    // Spark's generated code fetches one more batch after it has reached a LIMIT. That one must
    // not raise the error, so it is empty, and the error comes only if Spark asks again.
    if (step.hasDeferredError()) {
      if (last == null) {
        step.raiseDeferredError();
      }
      return true;
    }
    if (batch != null && done == batch.numRows()) {
      batch.closeIfFreeable();
      batch = null;
    }
    return batch != null || input.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (step.hasDeferredError()) {
      ColumnarBatch empty = SelectedColumn.of(last, Selection.range(0, 0));
      last = null;
      return empty;
    }
    if (batch == null) {
      batch = input.next();
      done = 0;
      sliceRows = rowsPerSlice();
    }
    Partitions.checkCancelled();
    long started = System.nanoTime();
    // Skipping an empty batch could bring an error into that extra fetch, so it is passed on.
    last = batch.numRows() == 0 ? step.empty(batch) : nextSlice();
    metrics.add(last.numRows(), System.nanoTime() - started);
    return last;
  }

  private ColumnarBatch nextSlice() {
    while (true) {
      int rows = Math.min(batch.numRows() - done, Math.min(sliceRows, stride.rows()));
      // Ends the loans of the last result, or of an attempt that was too large.
      scratch.release(0);
      try {
        ColumnarBatch result = step.apply(batch, Selection.range(done, rows));
        stride.succeeded();
        done += rows;
        return result;
      } catch (OversizedBatch tooMany) {
        stride.wasTooMany(rows);
      }
    }
  }

  /** Cuts the batch into equal slices, judging its size by a few rows. */
  private int rowsPerSlice() {
    int rows = batch.numRows();
    int samples = Math.min(rows, SAMPLED_ROWS);
    double bytes = 0;
    for (int column : listColumns) {
      for (int sample = 0; sample < samples; sample++) {
        bytes += ColumnReader.bytesAt(batch.column(column), (int) ((long) sample * rows / samples));
      }
    }
    long slices = samples == 0 ? 1 : Math.max(1, Math.round(bytes / samples * rows / batchBytes));
    return (int) ((rows + slices - 1) / slices);
  }
}
