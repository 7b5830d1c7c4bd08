package io.arraylane.shim;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.InputPartition;

/** What a vector index needs to know of one of Iceberg's tables. */
public record IcebergTable(Object table) {
  public static Optional<IcebergTable> of(Table sparks) {
    return Members.isA(sparks, Iceberg.SOURCE + "SparkTable")
        ? Optional.of(Members.call(sparks, "table"))
            .filter(table -> !Members.isA(table, "org.apache.iceberg.BaseMetadataTable"))
            .map(IcebergTable::new)
        : Optional.empty();
  }

  /** Whether {@link IcebergPartition} can take this version's scans apart. */
  public boolean isKnown() {
    return IcebergPartition.isKnown(Members.load(table, Iceberg.SOURCE + "SparkInputPartition"));
  }

  public String id() {
    return Members.call(table, "uuid").toString();
  }

  public String location() {
    return ((String) Members.call(table, "location")).replaceFirst("/+$", "");
  }

  public boolean isEncrypted() {
    return ((Map<?, ?>) Members.call(table, "properties")).containsKey("encryption.key-id");
  }

  public IcebergFiles files() {
    Object copy =
        Members.callStatic(
            Members.load(table, "org.apache.iceberg.SerializableTable"), "copyOf", table);
    return new IcebergFiles((Serializable) Members.call(copy, "io"));
  }

  /** In today's schema. */
  public Optional<Integer> fieldId(String column) {
    return Optional.ofNullable(
            Members.call(Members.call(Members.call(table, "schema"), "asStruct"), "field", column))
        .map(field -> (Integer) Members.call(field, "fieldId"));
  }

  /** The locations of the delete files that apply to the split. */
  public static List<String> deletes(IcebergSplit split) {
    return ((List<?>) Members.call(split.task(), "deletes"))
        .stream().map(file -> (String) Members.call(file, "location")).toList();
  }

  /** A partition that reads just this split, with all that its own partition reads. */
  public static InputPartition alone(IcebergSplit split) {
    return split.partition().with(split.task());
  }
}
