package io.arraylane.parquet.scan;

import io.arraylane.config.Settings;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.Footer;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.parquet.io.FileBytes;
import io.arraylane.parquet.io.LentFiles;
import io.arraylane.parquet.io.RemoteFile;
import io.arraylane.parquet.io.SharedFile;
import io.arraylane.shim.FileScans;
import io.arraylane.shim.PushedFilters;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.spark.SparkException;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction1;

/** Chooses, for each split of a file and before any row is read, who reads its lists. */
final class SplitReader extends AbstractFunction1<PartitionedFile, Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * The format's own readers, and the names that the file has for their columns.
   *
   * @param ofOthers null where we read no column. It gives batches, passed off as rows
   * @param byRow reads the other columns, or all if we read none. Null where it is never needed
   * @param addsNothing whether {@code ofOthers} gives only the row index, of every row that its
   *     filters keep
   */
  record Stock(
      Function1<PartitionedFile, Iterator<InternalRow>> ofAll,
      StructType all,
      Function1<PartitionedFile, Iterator<InternalRow>> ofOthers,
      StructType others,
      StructType lists,
      SparkRowReader byRow,
      PushedFilters filters,
      boolean addsNothing)
      implements Serializable {}

  private final ColumnSplit columns;
  private final Stock stock;
  private final Broadcast<SerializableConfiguration> shared;
  private final boolean givesBatches;
  private final boolean ignoresCorruptFiles;
  private final int batchBytes = Settings.batchBytes();
  private final ReaderMetrics metrics;

  SplitReader(
      ColumnSplit columns,
      Stock stock,
      Broadcast<SerializableConfiguration> shared,
      boolean givesBatches,
      boolean ignoresCorruptFiles,
      ReaderMetrics metrics) {
    this.columns = columns;
    this.stock = stock;
    this.shared = shared;
    this.givesBatches = givesBatches;
    this.ignoresCorruptFiles = ignoresCorruptFiles;
    this.metrics = metrics;
  }

  @Override
  @SuppressWarnings("unchecked") // A batched scan passes batches off as rows.
  public Iterator<InternalRow> apply(PartitionedFile split) {
    return (Iterator<InternalRow>) (Iterator<?>) new OpenRows(resources -> read(split, resources));
  }

  private Iterator<?> read(PartitionedFile split, OpenRows resources) throws IOException {
    Configuration conf = shared.value().value();
    Footer footer = footer(split, conf).orElse(null);
    if (footer == null) {
      metrics.filesLeft().add(1);
      return resources.own(stock.ofAll().apply(split));
    }
    resources.own(footer);
    PartitionedFile sparks =
        footer.file().bytes() instanceof RemoteFile
            ? FileScans.withPath(
                split,
                resources.own(LentFiles.lend(footer.file(), split.toPath().getName())).path())
            : split;
    // Which rows of a damaged file survive depends on how far ahead the reader has read.
    Optional<ListFile> lists =
        stock.ofOthers() == null || (ignoresCorruptFiles && !footer.troublesSpark())
            ? Optional.empty()
            : ListFile.of(footer, stock.lists(), conf);
    Optional<String> shifted =
        footer.columnThatSparkShifts(lists.isPresent() ? stock.others() : stock.all(), conf);
    if (shifted.isPresent()) {
      // Of a kind that ignoreCorruptFiles does not swallow.
      throw Errors.rethrow(
          new SparkException(
              "Column %s has NULL fixed-size arrays from DuckDB, which Spark's vectorized reader would misread. Set spark.sql.parquet.enableVectorizedReader to false"
                  .formatted(shifted.get())));
    } else if (lists.isPresent()) {
      return handOut(stitch(footer, lists.get(), sparks, resources));
    }
    metrics.filesLeft().add(1);
    return stock.ofOthers() == null && needsRowReader(footer, stock.all())
        ? handOut(stock.byRow().read(sparks, row -> false, resources))
        : resources.own(stock.ofAll().apply(sparks));
  }

  @SuppressWarnings("unchecked")
  private Iterator<ColumnarBatch> stitch(
      Footer footer, ListFile lists, PartitionedFile split, OpenRows resources) {
    lists.planReads(
        () -> footer.columnsFor(stock.others(), shared.value().value()),
        () -> stock.filters().predicateFor(footer.schema()));
    Iterator<?> others;
    if (stock.addsNothing() && stock.filters().predicateFor(footer.schema()).isEmpty()) {
      others = Scala.iterator(new RowIndexes(lists));
    } else if (needsRowReader(footer, stock.others())) {
      others = stock.byRow().read(split, RowBatches.atEndOfRowGroup(lists, columns), resources);
    } else {
      others = resources.own(stock.ofOthers().apply(split));
    }
    return new StitchedBatches(
        columns, lists, (Iterator<ColumnarBatch>) others, batchBytes, metrics);
  }

  private boolean needsRowReader(Footer footer, StructType wanted) {
    return stock.byRow() != null
        && footer.chunks().anyMatch(Footer::needsRowReader)
        && footer
            .chunksOf(footer.columnsFor(wanted, shared.value().value()))
            .anyMatch(Footer::needsRowReader);
  }

  private Iterator<?> handOut(Iterator<ColumnarBatch> batches) {
    return givesBatches
        ? batches
        : Scala.iterator(Iterators.flatten(Scala.iterator(batches), ColumnarBatch::rowIterator));
  }

  /** Nothing where only Spark can open the file, or should say what is wrong with it. */
  private static Optional<Footer> footer(PartitionedFile split, Configuration conf)
      throws IOException {
    if (conf.get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
      return Optional.empty();
    }
    SharedFile file = new SharedFile(FileBytes.open(split.toPath(), conf), split.urlEncodedPath());
    try {
      return Optional.of(new Footer(file, split.start(), split.length(), conf));
    } catch (RuntimeException notPlainParquet) {
      return Optional.empty();
    }
  }
}
