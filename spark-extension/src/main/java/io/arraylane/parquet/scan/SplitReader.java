package io.arraylane.parquet.scan;

import io.arraylane.parquet.decode.ListFile;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** Chooses, for each split of a file and before any row is read, who reads its lists. */
final class SplitReader extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ColumnSplit columns;
  private final Function1<PartitionedFile, Iterator<InternalRow>> sparkReadsAll;
  private final Function1<PartitionedFile, Iterator<InternalRow>> sparkReadsOthers;
  private final Broadcast<SerializableConfiguration> conf;
  private final int batchBytes;
  private final ReaderMetrics metrics;

  SplitReader(
      ColumnSplit columns,
      Function1<PartitionedFile, Iterator<InternalRow>> sparkReadsAll,
      Function1<PartitionedFile, Iterator<InternalRow>> sparkReadsOthers,
      Broadcast<SerializableConfiguration> conf,
      int batchBytes,
      ReaderMetrics metrics) {
    this.columns = columns;
    this.sparkReadsAll = sparkReadsAll;
    this.sparkReadsOthers = sparkReadsOthers;
    this.conf = conf;
    this.batchBytes = batchBytes;
    this.metrics = metrics;
  }

  @Override
  @SuppressWarnings("unchecked") // A batched scan passes batches off as rows.
  public Iterator<InternalRow> apply(PartitionedFile split) {
    Optional<ListFile> file = ListFile.open(split, columns.lists(), conf.value().value());
    if (file.isEmpty()) {
      metrics.filesLeft().add(1);
      return sparkReadsAll.apply(split);
    }
    Iterator<?> batches =
        new StitchedBatches(
            columns,
            file.get(),
            () -> (Iterator<ColumnarBatch>) (Iterator<?>) sparkReadsOthers.apply(split),
            batchBytes,
            metrics);
    return (Iterator<InternalRow>) batches;
  }
}
