package io.arraylane.shim;

import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;

/** Relations over files, whose constructors and options differ between Spark versions. */
public final class FileRelations {
  private static final String READS_ARCHIVES = "archiveFormatEnabled";

  private FileRelations() {}

  /** The same files through another format. */
  public static HadoopFsRelation withFormat(
      HadoopFsRelation files, FileFormat format, StructType dataSchema) {
    // Spark's formats equal all their subclasses, and Spark drops a rewrite that equals the
    // original. The option makes the two relations differ.
    return new HadoopFsRelation(
        files.location(),
        files.partitionSchema(),
        dataSchema,
        files.bucketSpec(),
        format,
        files.options().updated("arraylane.format", format.getClass().getName()),
        files.sparkSession());
  }

  /** Whether Spark 4.3 has been told to look inside archives, which only its own formats do. */
  public static boolean readsArchives(HadoopFsRelation files) {
    return Members.has(FileSourceOptions.class, READS_ARCHIVES)
        && (Boolean) Members.call(new FileSourceOptions(files.options()), READS_ARCHIVES);
  }
}
