package io.arraylane.parquet.scan;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.config.Settings;
import io.arraylane.shim.Iceberg;
import io.arraylane.shim.IcebergPartition;
import java.util.List;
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
  // Each split costs us about a millisecond more than Iceberg, to parse its footer again.
  private static final int LEAST_BYTES_PER_SPLIT = 1 << 20;
  // Where Iceberg gives rows, we must copy the other columns, which only long lists repay.
  private static final int LEAST_BYTES_PER_COPIED_ROW = 512;
  // Up to these counts, either cost is lost in that of the query.
  private static final int FEW_SPLITS = 32;
  private static final int FEW_ROWS = 50_000;

  private IcebergScan() {}

  public static boolean serves(StructType schema) {
    return ColumnSplit.of(schema, Iceberg.POSITION, false).lists().nonEmpty()
        && ForwardingColumn.canForward(schema)
        // Spark's conversion of rows to batches takes neither.
        && !schema.existsRecursively(
            type -> type instanceof NullType || type instanceof VariantType);
  }

  /** False if Iceberg alone is quicker: for ORC or Avro, small files, or short copied rows. */
  public static boolean isWorthwhile(Scan scan) {
    Iceberg.Size size = Iceberg.sizeOf(scan);
    return 2 * size.parquetBytes() >= size.bytes()
        && (size.splits() <= FEW_SPLITS || size.bytes() / size.splits() >= LEAST_BYTES_PER_SPLIT)
        && (size.rows() <= FEW_ROWS
            || size.bytes() / size.rows() >= LEAST_BYTES_PER_COPIED_ROW
            // Iceberg's answer is the same for every partition.
            || readersOfOthers(scan).supportColumnarReads(null));
  }

  private static PartitionReaderFactory readersOfOthers(Scan scan) {
    StructType others = ColumnSplit.of(scan.readSchema(), Iceberg.POSITION, false).others();
    return Iceberg.readersFor(scan, List.of(others.fieldNames()));
  }

  public static boolean isOurs(Scan scan) {
    return scan != null && scan.description().startsWith(NOTE);
  }

  public static Scan around(Scan scan, SparkSession session) {
    ColumnSplit columns = ColumnSplit.of(scan.readSchema(), Iceberg.POSITION, false);
    ReaderMetrics metrics = ReaderMetrics.register(session.sparkContext());
    return Iceberg.changed(scan, batch -> new Stitching(scan, batch, columns, metrics), NOTE);
  }

  private record Stitching(Scan scan, Batch stock, ColumnSplit columns, ReaderMetrics metrics)
      implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      return stock.planInputPartitions();
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new Readers(
          Iceberg.rowReaders(scan), readersOfOthers(scan), columns, Settings.batchBytes(), metrics);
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

  /**
   * Makes our readers from Iceberg's.
   *
   * @param ofOthers what Iceberg would choose for a scan without the lists
   */
  record Readers(
      PartitionReaderFactory byRow,
      PartitionReaderFactory ofOthers,
      ColumnSplit columns,
      int batchBytes,
      ReaderMetrics metrics)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return byRow.createReader(partition);
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new IcebergReader(this, new IcebergPartition(partition));
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }
  }
}
