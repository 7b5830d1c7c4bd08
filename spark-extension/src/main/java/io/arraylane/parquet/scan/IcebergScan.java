package io.arraylane.parquet.scan;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.config.Settings;
import io.arraylane.shim.Iceberg;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Iceberg's own scan, as it planned it, but for who reads the partitions: {@link IcebergReader}.
 */
public final class IcebergScan {
  private static final String NOTE = "(lists by Arraylane) ";

  private IcebergScan() {}

  public static boolean serves(StructType schema) {
    return ColumnSplit.of(schema, Iceberg.POSITION, false).lists().nonEmpty()
        && ForwardingColumn.canForward(schema)
        // Spark's conversion of rows to batches takes neither.
        && !schema.existsRecursively(
            type -> type instanceof NullType || type instanceof VariantType);
  }

  public static boolean isOurs(Scan scan) {
    return scan != null && scan.description().startsWith(NOTE);
  }

  public static Scan around(Scan scan, SparkSession session) {
    ColumnSplit columns = ColumnSplit.of(scan.readSchema(), Iceberg.POSITION, false);
    ReaderMetrics metrics = ReaderMetrics.register(session.sparkContext());
    return Iceberg.changed(scan, batch -> new Stitching(batch, columns, metrics), NOTE);
  }

  private record Stitching(Batch stock, ColumnSplit columns, ReaderMetrics metrics)
      implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      return stock.planInputPartitions();
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new Readers(stock.createReaderFactory(), columns, Settings.batchBytes(), metrics);
    }

    /** Spark reuses the result of an equal scan. */
    @Override
    public boolean equals(Object other) {
      return other instanceof Stitching ours && stock.equals(ours.stock);
    }

    @Override
    public int hashCode() {
      return stock.hashCode();
    }
  }

  record Readers(
      PartitionReaderFactory stock, ColumnSplit columns, int batchBytes, ReaderMetrics metrics)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return stock.createReader(partition);
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new IcebergReader(this, Iceberg.splits(partition).iterator());
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }
  }
}
