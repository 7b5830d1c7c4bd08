package io.arraylane.planning;

import io.arraylane.config.Settings;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.scan.FastParquetFormat;
import io.arraylane.parquet.scan.ReaderMetrics;
import io.arraylane.shim.FileScans;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Gives our list reader to the batched Parquet scans that it can serve. */
final class UseFastParquetReader {
  private UseFastParquetReader() {}

  static SparkPlan rewrite(SparkPlan plan) {
    return plan.transformUp(
        Scala.total(node -> node instanceof FileSourceScanExec scan ? rewriteScan(scan) : node));
  }

  static boolean isOurScan(SparkPlan node) {
    return node instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof FastParquetFormat;
  }

  private static SparkPlan rewriteScan(FileSourceScanExec scan) {
    // A subclass, such as Delta's, may give the files another meaning.
    if (scan.getClass() != FileSourceScanExec.class
        || scan.relation().fileFormat().getClass() != ParquetFileFormat.class
        || !FastParquetFormat.serves(scan.requiredSchema())
        || !Settings.parquet()
        || !scan.supportsColumnar()
        // Which rows of a damaged file survive depends on how far ahead the reader has read.
        || FileScans.ignoresCorruptFiles(scan)) {
      return scan;
    }
    ReaderMetrics metrics = ReaderMetrics.register(scan.relation().sparkSession().sparkContext());
    FileSourceScanExec fast = FileScans.withFormat(scan, new FastParquetFormat(metrics));
    FileScans.addMetrics(fast, metrics.byName());
    return fast;
  }
}
