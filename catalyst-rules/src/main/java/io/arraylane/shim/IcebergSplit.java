package io.arraylane.shim;

import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.read.InputPartition;

/** A stretch of one of Iceberg's data files, with the deletes and the filter that apply to it. */
public record IcebergSplit(IcebergPartition partition, Object task) {
  private static final String HADOOP_FILE = "org.apache.iceberg.hadoop.HadoopInputFile";
  private static final String EXPRESSIONS = "org.apache.iceberg.expressions.";

  /** A file of a store that Hadoop serves. */
  public record Hadoop(FileSystem system, FileStatus status, Configuration conf) {}

  /** An open file of a store that Hadoop does not serve. */
  public record Stream(InputStream bytes) {
    public long position() {
      return (Long) Members.call(bytes, "getPos");
    }

    public void seek(long position) {
      Members.call(bytes, "seek", position);
    }

    /** Whether it has {@link #readRange}, which asks the store for no more than the range. */
    public boolean readsRanges() {
      return Members.load(bytes, "org.apache.iceberg.io.RangeReadable").isInstance(bytes);
    }

    public void readRange(long position, byte[] target) {
      Members.call(bytes, "readFully", position, target, 0, target.length);
    }
  }

  static boolean isPlainParquet(Object task) {
    return !(Boolean) Members.call(task, "isDataTask")
        && Members.call(Members.call(task, "file"), "format").toString().equals("PARQUET")
        && Members.call(Members.call(task, "file"), "keyMetadata") == null;
  }

  public boolean isPlainParquet() {
    return isPlainParquet(task);
  }

  public String location() {
    return (String) Members.call(Members.call(task, "file"), "location");
  }

  public long fileBytes() {
    return (Long) Members.call(Members.call(task, "file"), "fileSizeInBytes");
  }

  public long start() {
    return (Long) Members.call(task, "start");
  }

  public long length() {
    return (Long) Members.call(task, "length");
  }

  /** The ids of the columns that its equality deletes compare. */
  @SuppressWarnings("unchecked")
  public Set<Integer> deleteKeys() {
    return ((List<?>) Members.call(task, "deletes"))
        .stream()
            .flatMap(
                file ->
                    Optional.ofNullable((List<Integer>) Members.call(file, "equalityFieldIds"))
                        .stream())
            .flatMap(List::stream)
            .collect(Collectors.toSet());
  }

  /** Present where the table's {@code FileIO} opens the file through Hadoop. */
  public Optional<Hadoop> hadoop() {
    Object input = input();
    return Members.isA(input, HADOOP_FILE)
        ? Optional.of(
            new Hadoop(
                (FileSystem) Members.call(input, "getFileSystem"),
                (FileStatus) Members.call(input, "getStat"),
                (Configuration) Members.call(input, "getConf")))
        : Optional.empty();
  }

  public Stream open() {
    return new Stream((InputStream) Members.call(input(), "newStream"));
  }

  /** A partition of this split alone, which reads only these columns. */
  public InputPartition reading(IcebergColumns columns) {
    return partition.with(taskFor(columns), columns, partition.fileIo());
  }

  /** The same, but which finds the data file at another path of Hadoop's. */
  public InputPartition reading(IcebergColumns columns, Path path, Configuration conf) {
    String location = location();
    Object input =
        Members.callStatic(Members.load(task, HADOOP_FILE), "fromPath", path, fileBytes(), conf);
    Object fileIo =
        Members.overriding(
            partition.fileIo(),
            (proxy, method, arguments) ->
                Optional.of(input)
                    .filter(
                        unused -> method.equals("newInputFile") && location.equals(arguments[0])));
    return partition.with(taskFor(columns), columns, fileIo);
  }

  /** Iceberg binds a task's filter to the columns that it reads. Spark applies the filter again. */
  private Object taskFor(IcebergColumns columns) {
    Object struct = Members.call(columns.toSchema(task), "asStruct");
    Object filter = conditionsOn(struct, Members.call(task, "residual"));
    return Members.overriding(
        task,
        (proxy, method, arguments) ->
            switch (method) {
              case "residual" -> Optional.of(filter);
              case "asFileScanTask" -> Optional.of(proxy);
              default -> Optional.empty();
            });
  }

  /** Those parts of a conjunction that need no column but the struct's. */
  private Object conditionsOn(Object struct, Object filter) {
    Class<?> expressions = Members.load(task, EXPRESSIONS + "Expressions");
    if (Members.call(filter, "op").toString().equals("AND")) {
      return Members.callStatic(
          expressions,
          "and",
          conditionsOn(struct, Members.call(filter, "left")),
          conditionsOn(struct, Members.call(filter, "right")));
    }
    Class<?> binder = Members.load(task, EXPRESSIONS + "Binder");
    try {
      Members.callStatic(binder, "bind", struct, filter, partition.isCaseSensitive());
      return filter;
    } catch (RuntimeException needsAnotherColumn) {
      return Members.callStatic(expressions, "alwaysTrue");
    }
  }

  private Object input() {
    return Members.call(partition.fileIo(), "newInputFile", location(), fileBytes());
  }
}
