package io.arraylane.shim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;

/** Iceberg's scans, which may be absent. TableFormatsTest takes each path through here. */
public final class Iceberg {
  /** The column that holds a row's position in its file. */
  public static final String POSITION = "_pos";

  private static final int POSITION_ID = Integer.MAX_VALUE - 2;
  private static final String SOURCE = "org.apache.iceberg.spark.source.";
  private static final String TASKS = "taskGroup";
  private static final String PROJECTION = "projectionString";
  // The fields of a partition, in the order that its constructor takes them.
  private static final List<String> FIELDS =
      List.of(
          "groupingKeyType",
          TASKS,
          "tableBroadcast",
          "fileIOBroadcast",
          PROJECTION,
          "caseSensitive",
          "preferredLocations",
          "cacheDeleteFilesOnExecutors");

  /** An open file of a store that Hadoop does not serve. */
  public record Stream(InputStream bytes, LongConsumer seek) {}

  private Iceberg() {}

  public static boolean isScan(Scan scan) {
    return scan.getClass().getName().equals(SOURCE + "SparkBatchQueryScan");
  }

  /** Why only Iceberg itself may read for the scan, if that is so. */
  public static Optional<String> unknownIn(Scan scan) {
    List<String> fields =
        Arrays.stream(Members.load(scan, SOURCE + "SparkInputPartition").getDeclaredFields())
            .map(Field::getName)
            .filter(name -> !name.equals("projection"))
            .toList();
    return fields.equals(FIELDS)
        ? Optional.empty()
        : Optional.of("this version of Iceberg is unknown");
  }

  /** One for each stretch of a data file that the partition reads. */
  public static List<Split> splits(InputPartition partition) {
    Object group = Members.call(partition, TASKS);
    return ((Collection<?>) Members.call(group, "tasks"))
        .stream().map(task -> new Split(partition, task)).toList();
  }

  /** A task of Iceberg's, with the deletes that apply to it. */
  public record Split(InputPartition partition, Object task) {
    public boolean isPlainParquet() {
      return !(Boolean) Members.call(task, "isDataTask")
          && Members.call(file(), "format").toString().equals("PARQUET")
          && Members.call(file(), "keyMetadata") == null;
    }

    public String location() {
      return (String) Members.call(file(), "location");
    }

    public long fileBytes() {
      return (Long) Members.call(file(), "fileSizeInBytes");
    }

    public long start() {
      return (Long) Members.call(task, "start");
    }

    public long length() {
      return (Long) Members.call(task, "length");
    }

    /** Present where the table's {@code FileIO} is Hadoop's. */
    public Optional<FileSystem> fileSystem() {
      Object input = input();
      return Members.isA(input, "org.apache.iceberg.hadoop.HadoopInputFile")
          ? Optional.of((FileSystem) Members.call(input, "getFileSystem"))
          : Optional.empty();
    }

    public Stream open() {
      Object stream = Members.call(input(), "newStream");
      return new Stream((InputStream) stream, position -> Members.call(stream, "seek", position));
    }

    /** The id of each column that the scan reads, by its name of today. */
    public Map<String, Integer> columnIds() {
      Map<String, Integer> ids = new HashMap<>();
      projection()
          .get("fields")
          .forEach(field -> ids.put(field.get("name").asText(), field.get("id").asInt()));
      return ids;
    }

    /**
     * A partition of this task alone, that reads only these columns. The last may be {@link
     * #POSITION}.
     */
    public InputPartition reading(List<String> columns) {
      ObjectNode schema = projection();
      ArrayNode fields = schema.arrayNode();
      List<String> dropped = new ArrayList<>();
      for (JsonNode field : schema.get("fields")) {
        if (columns.contains(field.get("name").asText())) {
          fields.add(field);
        } else {
          dropped.add(field.get("name").asText());
        }
      }
      if (fields.size() < columns.size()) {
        fields
            .addObject()
            .put("id", POSITION_ID)
            .put("name", POSITION)
            .put("required", true)
            .put("type", "long");
      }
      schema.set("fields", fields);
      Object tasks =
          Members.create(
              partition,
              "org.apache.iceberg.BaseScanTaskGroup",
              List.of(withoutFiltersOn(dropped)));
      Object[] arguments =
          FIELDS.stream()
              .map(
                  name ->
                      name.equals(TASKS)
                          ? tasks
                          : name.equals(PROJECTION)
                              ? schema.toString()
                              : Members.read(partition, partition.getClass(), name))
              .toArray();
      return (InputPartition) Members.create(partition, partition.getClass().getName(), arguments);
    }

    /**
     * Iceberg binds a task's filter to the columns that it reads. Spark applies the filter again.
     */
    private Object withoutFiltersOn(List<String> columns) {
      Object filter = without(Members.call(task, "residual"), columns);
      return Members.overriding(
          task,
          (proxy, method) ->
              method.equals("residual")
                  ? Optional.of(filter)
                  : method.equals("asFileScanTask") ? Optional.of(proxy) : Optional.empty());
    }

    private Object without(Object filter, List<String> columns) {
      Class<?> expressions = Members.load(task, "org.apache.iceberg.expressions.Expressions");
      if (Members.call(filter, "op").toString().equals("AND")) {
        return Members.callStatic(
            expressions,
            "and",
            without(Members.call(filter, "left"), columns),
            without(Members.call(filter, "right"), columns));
      }
      String text = filter.toString().toLowerCase(Locale.ROOT);
      return columns.stream()
              .anyMatch(name -> text.contains("name=\"" + name.toLowerCase(Locale.ROOT)))
          ? Members.callStatic(expressions, "alwaysTrue")
          : filter;
    }

    private ObjectNode projection() {
      try {
        return (ObjectNode)
            new ObjectMapper()
                .readTree((String) Members.read(partition, partition.getClass(), PROJECTION));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private Object file() {
      return Members.call(task, "file");
    }

    private Object input() {
      return Members.call(Members.call(partition, "io"), "newInputFile", location(), fileBytes());
    }
  }

  /** The same scan, with all its interfaces, whose batch and description are changed. */
  public static Scan changed(Scan scan, UnaryOperator<Batch> batch, String note) {
    return (Scan)
        Members.overriding(
            scan,
            (proxy, method) ->
                switch (method) {
                  case "toBatch" -> Optional.of(batch.apply(scan.toBatch()));
                  case "description" -> Optional.of(note + scan.description());
                  case "columnarSupportMode" -> Optional.of(Scan.ColumnarSupportMode.SUPPORTED);
                  default -> Optional.empty();
                });
  }
}
