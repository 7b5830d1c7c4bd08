package io.arraylane.planning;

import io.arraylane.aggregate.ArraylaneAggregateExec;
import io.arraylane.batch.PackedList;
import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Primitives;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * Where an aggregate or a write takes rows, Spark would copy a batch's lists an element at a time.
 */
final class PackLists {
  private PackLists() {}

  static boolean wantsPackedRows(SparkPlan node) {
    if (node instanceof WriteFilesExec write) {
      return write.fileFormat() instanceof ParquetFileFormat
          && Nesting.holdsLists(write.child().schema());
    }
    return (node instanceof ObjectHashAggregateExec
            || (node instanceof ArraylaneAggregateExec ours && !ours.readsBatches()))
        && node.expressions().exists(each -> Trees.contains(each, EmbeddingSum.class));
  }

  static SparkPlan rewrite(SparkPlan node) {
    return wantsPackedRows(node)
        ? node.mapChildren(child -> UseBatches.inBatches(child).isPresent() ? pack(child) : child)
        : node;
  }

  private static SparkPlan pack(SparkPlan batches) {
    List<Expression> columns = Trees.output(batches).stream().map(PackLists::pack).toList();
    return columns.stream().allMatch(Attribute.class::isInstance)
        ? batches
        : new ProjectExec(Trees.named(columns), batches);
  }

  /** Under the same id, so that the operator above needs no change. */
  private static Expression pack(Attribute column) {
    return Primitives.isFlatList(column.dataType())
        ? new Alias(
            PackedList.of(column),
            column.name(),
            column.exprId(),
            column.qualifier(),
            Scala.none(),
            Scala.seqOf())
        : column;
  }
}
