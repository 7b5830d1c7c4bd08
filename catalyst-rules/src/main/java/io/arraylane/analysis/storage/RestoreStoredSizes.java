package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.ClaimedOutput;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Streams;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Gives the columns of tables their declared sizes, and reads the arrays that text holds. */
public final class RestoreStoredSizes {
  private static final TreeNodeTag<Boolean> RESTORED = new TreeNodeTag<>("arraylane.restored");

  private RestoreStoredSizes() {}

  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof InsertIntoStatement insert
        && insert.table() instanceof LogicalRelation table) {
      return acceptArraysForText(insert, table);
    }
    boolean isRelation = node instanceof LogicalRelation || Streams.source(node).isPresent();
    if (!isRelation || node.getTagValue(RESTORED).isDefined()) {
      return node;
    } else if (FileHints.areBareFiles(node)) {
      // Not marked as done: a stream names the table of a batch after it has read the files.
      // A Parquet file has the key of a text column only because stock Spark copied it there.
      return isParquet(node) ? node : TextColumns.read(node).orElse(node);
    }
    LogicalPlan relation =
        ClaimedOutput.retype(
            node, Trees.output(node).stream().map(ClaimedOutput::declared).toList());
    Optional<LogicalPlan> fromText = TextColumns.read(relation);
    if (fromText.isPresent()) {
      // The catalog shares the relation between queries, so only a copy may say that it is done.
      return fromText.get();
    }
    relation.setTagValue(RESTORED, true);
    return relation;
  }

  private static boolean isParquet(LogicalPlan files) {
    return files instanceof LogicalRelation scan
        ? ((HadoopFsRelation) scan.relation()).fileFormat() instanceof ParquetFileFormat
        : FileHints.isParquet(Streams.source(files).orElseThrow().className());
  }

  /** Spark then lines the query up with the declared types. {@link CheckWrites} makes the text. */
  private static LogicalPlan acceptArraysForText(
      InsertIntoStatement insert, LogicalRelation table) {
    LogicalPlan declared =
        Trees.<LogicalPlan>mapExpressions(
            table,
            each ->
                each instanceof Attribute column
                    ? StoredSizes.textType(Trees.field(column))
                        .map(type -> column.withDataType(Sizes.erase(type)))
                        .orElse(column)
                    : each);
    return declared.equals(table)
        ? insert
        : Trees.<LogicalPlan, LogicalRelation>mapFields(
            insert,
            LogicalRelation.class,
            each -> each.equals(table) ? (LogicalRelation) declared : each);
  }
}
