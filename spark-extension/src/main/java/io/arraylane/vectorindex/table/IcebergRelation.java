package io.arraylane.vectorindex.table;

import io.arraylane.interop.Trees;
import io.arraylane.shim.Iceberg;
import io.arraylane.shim.IcebergPartition;
import io.arraylane.shim.IcebergSplit;
import io.arraylane.shim.IcebergTable;
import io.arraylane.shim.SourcePartitions;
import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.IcebergFolder;
import io.arraylane.vectorindex.format.IndexFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.Partition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** One of Iceberg's tables. */
record IcebergRelation(DataSourceV2Relation relation, IcebergTable table)
    implements IndexableTable {
  @Override
  public IndexFolder folder() {
    return new IcebergFolder(table.files(), table.location());
  }

  @Override
  public String id() {
    return table.id();
  }

  @Override
  public Optional<String> columnId(Attribute column) {
    return table.fieldId(column.name()).map(String::valueOf);
  }

  @Override
  public Optional<String> obstacle() {
    if (!table.isKnown()) {
      return Optional.of("this version of Iceberg is unknown");
    } else if (table.isEncrypted()) {
      return Optional.of("it is encrypted, and the index would not be");
    }
    return table.fieldId(Iceberg.POSITION).map(id -> "it has a column named " + Iceberg.POSITION);
  }

  @Override
  public Positioned withPositions(boolean forBuild) {
    LogicalPlan all = relation.withMetadataColumns();
    return new Positioned(
        all,
        Trees.output(all).stream()
            .filter(column -> column.name().equals(Iceberg.POSITION))
            .findFirst()
            .orElseThrow());
  }

  @Override
  public Optional<List<TableSplit>> splits(Partition partition, Attribute column) {
    if (!(partition instanceof DataSourceRDDPartition)) {
      return Optional.empty();
    }
    List<TableSplit> splits = new ArrayList<>();
    String folder = table.location() + "/";
    for (InputPartition input : SourcePartitions.inputs(partition)) {
      IcebergPartition tasks = new IcebergPartition(input);
      // In an earlier version of the table, the name may be another column's.
      Integer id = tasks.columns().idsByName().get(column.name());
      if (id != null && !table.fieldId(column.name()).equals(Optional.of(id))) {
        return Optional.empty();
      }
      for (IcebergSplit split : tasks.splits()) {
        String location = split.location();
        String path = location.startsWith(folder) ? location.substring(folder.length()) : location;
        splits.add(
            new TableSplit(
                new DataFile(path, split.fileBytes(), 0),
                location,
                IndexableTable.digest(IcebergTable.deletes(split)),
                split.start(),
                split.length(),
                SourcePartitions.with(partition, IcebergTable.alone(split))));
      }
    }
    return Optional.of(splits);
  }
}
