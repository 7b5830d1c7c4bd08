package io.arraylane.planning;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.config.Settings;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.parquet.scan.FastParquetFormat;
import io.arraylane.parquet.scan.IcebergScan;
import io.arraylane.parquet.scan.ReaderMetrics;
import io.arraylane.shim.DeltaLake;
import io.arraylane.shim.FileRelations;
import io.arraylane.shim.FileScans;
import io.arraylane.shim.Iceberg;
import io.arraylane.type.Nesting;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.Float16ParquetFormat;
import java.util.Optional;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives our list reader to the scans of Parquet, Delta and Iceberg that it can serve. */
final class UseFastParquetReader {
  private static final TreeNodeTag<String> OBSTACLE = new TreeNodeTag<>("arraylane.scanObstacle");
  private static final Logger LOG = LoggerFactory.getLogger(UseFastParquetReader.class);

  private UseFastParquetReader() {}

  static SparkPlan rewrite(SparkPlan plan) {
    return !Settings.parquet()
        ? plan
        : plan.transformUp(
            Scala.total(
                node ->
                    node instanceof FileSourceScanExec scan
                        ? ofFiles(scan)
                        : node instanceof BatchScanExec scan ? ofTable(scan) : node));
  }

  static boolean isOurScan(SparkPlan node) {
    return (node instanceof FileSourceScanExec scan
            && scan.relation().fileFormat() instanceof FastParquetFormat ours
            && ours.readsLists())
        || (node instanceof BatchScanExec table && IcebergScan.isOurs(table.scan()));
  }

  /** Why a table's own reader serves a scan below the node, where that is news. */
  static Optional<String> obstacle(SparkPlan node) {
    return Scala.list(node.collectLeaves()).stream()
        .flatMap(leaf -> Scala.optional(leaf.getTagValue(OBSTACLE)).stream())
        .findFirst();
  }

  private static SparkPlan ofFiles(FileSourceScanExec scan) {
    HadoopFsRelation files = scan.relation();
    FileFormat format = files.fileFormat();
    // Another subclass may give the files another meaning.
    if (scan.getClass() != FileSourceScanExec.class
        || !(FileHints.isPlainParquet(format) || DeltaLake.isFormat(format))
        || !(Nesting.holdsLists(scan.requiredSchema()) || format instanceof Float16ParquetFormat)
        || !format.supportBatch(files.sparkSession(), scan.schema())
        || FileRelations.readsArchives(files)
        || (DeltaLake.isFormat(format) && isDeclined(scan, DeltaLake.unknownIn(format)))) {
      return scan;
    }
    ReaderMetrics metrics = ReaderMetrics.register(files.sparkSession().sparkContext());
    boolean readsLists =
        FastParquetFormat.serves(scan.requiredSchema())
            && ForwardingColumn.canForward(files.partitionSchema());
    FileSourceScanExec fast =
        FileScans.withFormat(
            scan, new FastParquetFormat((ParquetFileFormat) format, readsLists, metrics));
    FileScans.addMetrics(fast, metrics.byName());
    return fast;
  }

  private static SparkPlan ofTable(BatchScanExec scan) {
    if (!Iceberg.isScan(scan.scan())
        || !IcebergScan.serves(scan.scan().readSchema())
        || isDeclined(scan, Iceberg.unknownIn(scan.scan()))
        || !IcebergScan.isWorthwhile(scan.scan())) {
      return scan;
    }
    Scan ours = IcebergScan.around(scan.scan(), scan.session());
    return Trees.<SparkPlan, Scan>mapFields(scan, Scan.class, stock -> ours);
  }

  private static boolean isDeclined(SparkPlan scan, Optional<String> reason) {
    if (reason.isPresent() && scan.getTagValue(OBSTACLE).isEmpty()) {
      LOG.warn("The table's own, slower reader reads its lists, as {}", reason.get());
      scan.setTagValue(OBSTACLE, reason.get());
    }
    return reason.isPresent();
  }
}
