package io.arraylane.planning;

import io.arraylane.config.Settings;
import io.arraylane.interop.Trees;
import io.arraylane.parquet.write.FastWriteFormat;
import io.arraylane.type.stored.FileHints;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;

/** Gives our list writer to the writes of plain Parquet, to paths and tables alike. */
final class UseFastParquetWriter {
  private UseFastParquetWriter() {}

  static SparkPlan rewrite(SparkPlan plan) {
    // With several files open at once, parquet-java's own writers share out the memory.
    if (!(plan instanceof DataWritingCommandExec write)
        || !(write.cmd() instanceof InsertIntoHadoopFsRelationCommand insert)
        || !FileHints.isPlainParquet(insert.fileFormat())
        || !FastWriteFormat.serves(insert.query().schema())
        || !Settings.parquet()
        || plan.conf().maxConcurrentOutputFileWriters() > 0) {
      return plan;
    }
    // A bad value must fail now, before an overwrite has deleted anything.
    FastWriteFormat.asksForSizes(insert.options());
    LogicalPlan fast =
        Trees.<LogicalPlan, FileFormat>mapFields(
            insert, FileFormat.class, stock -> new FastWriteFormat());
    SparkPlan ours = new DataWritingCommandExec((DataWritingCommand) fast, write.child());
    ours.copyTagsFrom(write);
    return ours;
  }
}
