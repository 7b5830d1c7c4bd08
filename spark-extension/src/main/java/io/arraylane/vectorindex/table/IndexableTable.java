package io.arraylane.vectorindex.table;

import io.arraylane.shim.IcebergTable;
import io.arraylane.vectorindex.format.IndexFolder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.spark.Partition;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** A table of Parquet, Delta or Iceberg, as one relation of a plan reads it. */
public sealed interface IndexableTable permits FileTable, IcebergRelation {
  /** A relation that can also give each row's position in its file. */
  record Positioned(LogicalPlan relation, Expression position) {}

  static Optional<IndexableTable> of(LogicalPlan leaf, SparkSession session) {
    if (leaf.isStreaming()) {
      return Optional.empty();
    } else if (leaf instanceof LogicalRelation files) {
      return FileTable.of(files, session);
    }
    return leaf instanceof DataSourceV2Relation source
        ? IcebergTable.of(source.table()).map(table -> new IcebergRelation(source, table))
        : Optional.empty();
  }

  LogicalPlan relation();

  IndexFolder folder();

  /** Empty for plain Parquet, which has none. */
  String id();

  /** What stays when the column is renamed, and differs once it is dropped and added again. */
  Optional<String> columnId(Attribute column);

  /** Why it can have no index, if that is so. */
  Optional<String> obstacle();

  /**
   * The same rows, with their positions.
   *
   * @param forBuild whether a file that cannot be read must fail the scan, whatever the settings
   */
  Positioned withPositions(boolean forBuild);

  /** Nothing if the partition is not one of this table's scan, or reads another column. */
  Optional<List<TableSplit>> splits(Partition partition, Attribute column);

  /** Of the rows of a plan that has only filters and projections above this table's relation. */
  default Optional<SplitScan> scan(RDD<InternalRow> rows, Attribute column) {
    List<TableSplit> all = new ArrayList<>();
    for (Partition partition : rows.partitions()) {
      Optional<List<TableSplit>> splits = splits(partition, column);
      if (splits.isEmpty()) {
        return Optional.empty();
      }
      all.addAll(splits.get());
    }
    all.sort(Comparator.comparing(TableSplit::location).thenComparingLong(TableSplit::start));
    return Optional.of(new SplitScan(rows, all));
  }

  /** A short name for a set of deletes. */
  static String digest(List<String> deletes) {
    String all = deletes.stream().sorted().collect(Collectors.joining("\n"));
    return all.isEmpty()
        ? ""
        : UUID.nameUUIDFromBytes(all.getBytes(StandardCharsets.UTF_8)).toString();
  }
}
