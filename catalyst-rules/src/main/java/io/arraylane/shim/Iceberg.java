package io.arraylane.shim;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;

/** Iceberg's scans, which may be absent. TableFormatsTest and IcebergScanTest cover it. */
public final class Iceberg {
  /** The column that holds a row's position in its file. */
  public static final String POSITION = "_pos";

  static final String SOURCE = "org.apache.iceberg.spark.source.";

  /** What a scan will read, by its manifests. */
  public record Size(long splits, long rows, long bytes, long parquetBytes) {}

  private Iceberg() {}

  public static boolean isScan(Scan scan) {
    return scan.getClass().getName().equals(SOURCE + "SparkBatchQueryScan");
  }

  /** Why only Iceberg itself may read for the scan, if that is so. */
  public static Optional<String> unknownIn(Scan scan) {
    return IcebergPartition.isKnown(Members.load(scan, SOURCE + "SparkInputPartition"))
        ? Optional.empty()
        : Optional.of("this version of Iceberg is unknown");
  }

  public static Size sizeOf(Scan scan) {
    Batch batch = scan.toBatch();
    long splits = 0;
    long rows = 0;
    long bytes = 0;
    long parquetBytes = 0;
    for (Object group : (List<?>) Members.read(batch, batch.getClass(), "taskGroups")) {
      // A table may have millions of files, and each call by name takes microseconds. So the
      // first file of a task stands for the format of all.
      Collection<?> tasks = (Collection<?>) Members.call(group, "tasks");
      long groupBytes = (Long) Members.call(group, "sizeBytes");
      splits += tasks.size();
      rows += (Long) Members.call(group, "estimatedRowsCount");
      bytes += groupBytes;
      boolean startsWithParquet =
          tasks.stream().findFirst().filter(IcebergSplit::isPlainParquet).isPresent();
      parquetBytes += startsWithParquet ? groupBytes : 0;
    }
    return new Size(splits, rows, bytes, parquetBytes);
  }

  /** The readers that Iceberg would choose, of rows or of batches, for only these columns. */
  public static PartitionReaderFactory readersFor(Scan scan, List<String> columns) {
    // Each call makes a new batch, so this one is ours to change.
    Batch batch = scan.toBatch();
    Class<?> parser = Members.load(scan, "org.apache.iceberg.SchemaParser");
    String field =
        Arrays.stream(batch.getClass().getDeclaredFields())
            .filter(IcebergPartition::isSchema)
            .map(Field::getName)
            .findFirst()
            .orElseThrow();
    Object all = Members.read(batch, batch.getClass(), field);
    IcebergColumns some =
        new IcebergColumns((String) Members.callStatic(parser, "toJson", all)).only(columns);
    Members.write(batch, field, some.toSchema(scan));
    return batch.createReaderFactory();
  }

  /** Readers of rows, which take a file of any format. */
  public static PartitionReaderFactory rowReaders(Scan scan) {
    return (PartitionReaderFactory) Members.create(scan, SOURCE + "SparkRowReaderFactory");
  }

  /** The same scan, with all its interfaces, whose batch and description are changed. */
  public static Scan changed(Scan scan, UnaryOperator<Batch> batch, String note) {
    return (Scan)
        Members.overriding(
            scan,
            (proxy, method, arguments) ->
                switch (method) {
                  case "toBatch" -> Optional.of(batch.apply(scan.toBatch()));
                  case "description" -> Optional.of(note + scan.description());
                  case "columnarSupportMode" -> Optional.of(Scan.ColumnarSupportMode.SUPPORTED);
                  default -> Optional.empty();
                });
  }
}
