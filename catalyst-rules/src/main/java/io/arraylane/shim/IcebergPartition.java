package io.arraylane.shim;

import io.arraylane.interop.LocalBroadcast;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** What one task of an Iceberg scan reads. */
public record IcebergPartition(InputPartition stock) {
  // The fields of a partition, in the order that its constructor takes them. Iceberg 1.12 has the
  // first list on Spark 4.0, and the second on Spark 4.1.
  private static final List<List<String>> KNOWN_FIELDS =
      List.of(
          List.of(
              "groupingKeyType",
              "taskGroup",
              "tableBroadcast",
              "fileIOBroadcast",
              "branch",
              "expectedSchemaString",
              "caseSensitive",
              "preferredLocations",
              "cacheDeleteFilesOnExecutors"),
          List.of(
              "groupingKeyType",
              "taskGroup",
              "tableBroadcast",
              "fileIOBroadcast",
              "projectionString",
              "caseSensitive",
              "preferredLocations",
              "cacheDeleteFilesOnExecutors"));
  private static final List<String> COLUMNS = List.of("expectedSchemaString", "projectionString");

  static boolean isKnown(Class<?> type) {
    return KNOWN_FIELDS.contains(fieldsOf(type));
  }

  static boolean isSchema(Field field) {
    return field.getType().getName().equals("org.apache.iceberg.Schema");
  }

  /** Without the schema that it parses from one of the others. */
  private static List<String> fieldsOf(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> !isSchema(field))
        .map(Field::getName)
        .toList();
  }

  /** One for each stretch of a data file. */
  public List<IcebergSplit> splits() {
    return ((Collection<?>) Members.call(Members.call(stock, "taskGroup"), "tasks"))
        .stream().map(task -> new IcebergSplit(this, task)).toList();
  }

  public IcebergColumns columns() {
    String field = fieldsOf(stock.getClass()).stream().filter(COLUMNS::contains).findFirst().get();
    return new IcebergColumns((String) read(field));
  }

  Object fileIo() {
    return Members.call(stock, "io");
  }

  boolean isCaseSensitive() {
    return (Boolean) read("caseSensitive");
  }

  /** A copy that reads these columns of one task, from the files of this {@code FileIO}. */
  InputPartition with(Object task, IcebergColumns columns, Object fileIo) {
    Object tasks = Members.create(stock, "org.apache.iceberg.BaseScanTaskGroup", List.of(task));
    Object[] arguments =
        fieldsOf(stock.getClass()).stream()
            .map(
                field ->
                    switch (field) {
                      case "taskGroup" -> tasks;
                      case "fileIOBroadcast" -> new LocalBroadcast(fileIo);
                      default -> COLUMNS.contains(field) ? columns.json : read(field);
                    })
            .toArray();
    return (InputPartition) Members.create(stock, stock.getClass().getName(), arguments);
  }

  /** A copy that reads only this task, and can be sent to an executor. */
  InputPartition with(Object task) {
    Object tasks = Members.create(stock, "org.apache.iceberg.BaseScanTaskGroup", List.of(task));
    Object[] arguments =
        fieldsOf(stock.getClass()).stream()
            .map(field -> field.equals("taskGroup") ? tasks : read(field))
            .toArray();
    return (InputPartition) Members.create(stock, stock.getClass().getName(), arguments);
  }

  private Object read(String field) {
    return Members.read(stock, stock.getClass(), field);
  }
}
