package io.arraylane.testing;

import static org.apache.commons.lang3.reflect.MethodUtils.invokeMethod;
import static org.apache.commons.lang3.reflect.MethodUtils.invokeStaticMethod;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Metadata;

/**
 * The ways into a table that SQL lacks, as text that a {@link SqlWorker} can take: {@code WRITE
 * method format mode target [option=value ...]: query}.
 */
public final class Writes {
  private Writes() {}

  /** A stream's query is the select list of one row. */
  public static void run(SparkSession spark, String request) throws Exception {
    String[] parts = request.split(": ", 2);
    List<String> words = List.of(parts[0].split(" ", -1));
    String method = words.get(1);
    String format = words.get(2);
    String mode = words.get(3);
    String target = words.get(4);
    Map<String, String> options = new HashMap<>();
    for (String option : words.subList(5, words.size())) {
      options.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    switch (method) {
      case "start", "toTable" -> {
        DataStreamWriter<Row> writer =
            stream(spark, parts[1]).format(format).outputMode(mode).options(options);
        (method.equals("start") ? writer.start(target) : writer.toTable(target)).awaitTermination();
      }
      case "createOrReplace" -> spark.sql(parts[1]).writeTo(target).using(format).createOrReplace();
      case "deleteByEquality" -> deleteFromIceberg(spark.sql(parts[1]), target);
      case "merge" -> mergeByDeltasApi(spark.sql(parts[1]), target);
      default -> {
        DataFrameWriter<Row> writer =
            spark.sql(parts[1]).write().format(format).mode(mode).options(options);
        switch (method) {
          case "save" -> writer.save(target);
          case "saveAsTable" -> writer.saveAsTable(target);
          default -> throw new IllegalArgumentException(method);
        }
      }
    }
  }

  private static DataStreamWriter<Row> stream(SparkSession spark, String columns) {
    String source = TestSpark.newPath().toString();
    spark.range(0, 1, 1, 1).write().json(source);
    spark.readStream().schema("id INT").json(source).createOrReplaceTempView("one_row");
    return spark
        .sql("SELECT %s FROM one_row".formatted(columns))
        .writeStream()
        .option("checkpointLocation", TestSpark.newPath().toString())
        .trigger(Trigger.AvailableNow());
  }

  private static void mergeByDeltasApi(Dataset<Row> rows, String table) throws Exception {
    Object step =
        Class.forName("io.delta.tables.DeltaTable")
            .getMethod("forName", String.class)
            .invoke(null, table);
    step =
        step.getClass().getMethod("merge", Dataset.class, String.class).invoke(step, rows, "false");
    for (String method : List.of("whenNotMatched", "insertAll", "execute")) {
      step = step.getClass().getMethod(method).invoke(step);
    }
  }

  /**
   * As Flink would, which Spark's SQL cannot. The table has the key in field 1, and parts 0 and 1.
   */
  private static void deleteFromIceberg(Dataset<Row> keys, String name) throws Exception {
    Path folder = TestSpark.newPath();
    keys.withMetadata("id", Metadata.fromJson("{\"parquet.field.id\": 1}"))
        .coalesce(1)
        .write()
        .parquet(folder.toString());
    Path file;
    try (Stream<Path> files = Files.list(folder)) {
      file = files.filter(each -> each.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
    Object table =
        invokeStaticMethod(
            Class.forName("org.apache.iceberg.spark.Spark3Util"),
            "loadIcebergTable",
            keys.sparkSession(),
            name);
    Object change = invokeMethod(table, "newRowDelta");
    for (int part = 0; part < 2; part++) {
      Path copy = Files.copy(file, folder.resolve(part + ".parquet"));
      Object deletes =
          invokeStaticMethod(
              Class.forName("org.apache.iceberg.FileMetadata"),
              "deleteFileBuilder",
              invokeMethod(table, "spec"));
      invokeMethod(deletes, "ofEqualityDeletes", 1);
      invokeMethod(deletes, "withPath", copy.toString());
      invokeMethod(deletes, "withPartitionPath", "part=" + part);
      invokeMethod(deletes, "withFileSizeInBytes", Files.size(copy));
      invokeMethod(deletes, "withRecordCount", keys.count());
      invokeMethod(change, "addDeletes", invokeMethod(deletes, "build"));
    }
    invokeMethod(change, "commit");
    keys.sparkSession().catalog().refreshTable(name);
  }
}
