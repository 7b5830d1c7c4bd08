package io.arraylane.shim;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.lang.reflect.Field;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Changes to a file scan, whose constructor differs between Spark versions. */
public final class FileScans {
  private FileScans() {}

  /** The same scan through another format. */
  public static FileSourceScanExec withFormat(FileSourceScanExec scan, FileFormat format) {
    HadoopFsRelation old = scan.relation();
    HadoopFsRelation relation = FileRelations.withFormat(old, format, old.dataSchema());
    return (FileSourceScanExec)
        Trees.<SparkPlan, HadoopFsRelation>mapFields(
            scan, HadoopFsRelation.class, stock -> relation);
  }

  /**
   * Shows more metrics on a scan, which has no hook for them. A copy of the scan, or a Spark that
   * keeps its metrics elsewhere, shows them only among the stage's accumulators.
   */
  public static void addMetrics(FileSourceScanExec scan, Map<String, SQLMetric> metrics) {
    for (Field field : FileSourceScanExec.class.getDeclaredFields()) {
      if (field.getName().endsWith("$$scanMetrics") && field.trySetAccessible()) {
        try {
          field.set(scan, scan.metrics().concat(Scala.map(metrics)));
        } catch (IllegalAccessException e) {
          throw new LinkageError("Arraylane does not know this Spark's file scan", e);
        }
      }
    }
  }

  public static PartitionedFile withPartitionValues(PartitionedFile split, InternalRow values) {
    return (PartitionedFile) Members.copy(split, "partitionValues", values);
  }

  /** The same split of a file that lies elsewhere. */
  public static PartitionedFile withPath(PartitionedFile split, Path path) {
    return (PartitionedFile) Members.copy(split, "filePath", SparkPath.fromPath(path));
  }
}
