package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.parquet.io.FileWindow;
import io.arraylane.parquet.io.RemoteFile;
import io.arraylane.parquet.io.SharedFile;
import io.arraylane.shim.SparkVersions;
import io.arraylane.type.stored.Float16Lists;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.StructType;

/** The footer of an open file, with the row groups of one split. To close it closes the file. */
public final class Footer implements Closeable {
  final SharedFile file;
  final ParquetFileReader reader;
  final ParquetReadOptions options;
  private Integer checksum;

  /** Closes the file if it throws. */
  public Footer(SharedFile file, long start, long length, Configuration conf) throws IOException {
    this.file = file;
    try {
      options =
          ParquetReadOptions.builder(new HadoopParquetConfiguration(conf))
              .withRecordFilter(FilterCompat.NOOP)
              .withRange(start, start + length)
              .build();
      reader = ParquetFileReader.open(file, options);
      if (file.bytes() instanceof RemoteFile remote) {
        remote.footerIsRead();
      }
    } catch (IOException | RuntimeException e) {
      IOUtils.closeStream(file);
      throw e;
    }
  }

  public SharedFile file() {
    return file;
  }

  /** Of the footer's bytes. */
  int checksum() throws IOException {
    if (checksum == null) {
      // The file ends with the footer, its length, and four bytes that mark it as Parquet.
      long end = file.bytes().length() - 2 * Integer.BYTES;
      FileWindow window = new FileWindow(file.bytes());
      int length = window.load(end, Integer.BYTES, end).readInt();
      Bytes bytes = window.load(end - length, length, end);
      CRC32C crc = new CRC32C();
      crc.update(bytes.array(), bytes.position(), length);
      checksum = (int) crc.getValue();
    }
    return checksum;
  }

  public MessageType schema() {
    return reader.getFileMetaData().getSchema();
  }

  /** The stored columns that Spark's reader takes for these fields. */
  public List<ColumnDescriptor> columnsFor(StructType wanted, Configuration conf) {
    return ParquetReadSupport.getRequestedSchema(schema(), wanted, conf, true).getColumns().stream()
        .filter(each -> schema().containsPath(each.getPath()))
        .toList();
  }

  /** The split's column chunks. */
  public Stream<ColumnChunkMetaData> chunks() {
    return reader.getRowGroups().stream().flatMap(group -> group.getColumns().stream());
  }

  /** The split's chunks of these columns. */
  public Stream<ColumnChunkMetaData> chunksOf(List<ColumnDescriptor> columns) {
    Set<ColumnPath> paths = pathsOf(columns);
    return chunks().filter(chunk -> paths.contains(chunk.getPath()));
  }

  static Set<ColumnPath> pathsOf(List<ColumnDescriptor> columns) {
    return columns.stream().map(each -> ColumnPath.get(each.getPath())).collect(Collectors.toSet());
  }

  /** Whether the file may have lists that Spark's vectorized reader refuses or misreads. */
  public boolean troublesSpark() {
    return isFromDuckDb()
        || Float16Lists.areIn(schema())
        || chunks().anyMatch(Footer::needsRowReader);
  }

  /** Whether Spark's vectorized reader refuses the chunk's encoding. */
  public static boolean needsRowReader(ColumnChunkMetaData chunk) {
    return !SparkVersions.readsByteStreamSplit()
        && chunk.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT);
  }

  private boolean isFromDuckDb() {
    return String.valueOf(reader.getFileMetaData().getCreatedBy()).startsWith("DuckDB");
  }

  /**
   * DuckDB writes a NULL fixed-size array with an entry for each element, and Spark's vectorized
   * reader then shifts the later values. This finds such a column among those that it would read.
   */
  public Optional<String> columnThatSparkShifts(StructType wanted, Configuration conf)
      throws IOException {
    if (isFromDuckDb()) {
      for (ColumnDescriptor each : columnsFor(wanted, conf)) {
        if (each.getMaxRepetitionLevel() > 0
            && hasEntriesInNullLists(schema().getColumnDescription(each.getPath()))) {
          return Optional.of(each.getPath()[0]);
        }
      }
    }
    return Optional.empty();
  }

  private boolean hasEntriesInNullLists(ColumnDescriptor column) throws IOException {
    String[] path = column.getPath();
    // For each level of list, the definition level at which it has an element.
    int[] filled = new int[column.getMaxRepetitionLevel() + 1];
    for (int depth = path.length; depth > 0; depth--) {
      String[] above = Arrays.copyOf(path, depth);
      filled[schema().getMaxRepetitionLevel(above)] = schema().getMaxDefinitionLevel(above);
    }
    reader.setRequestedSchema(schemaOf(Set.of(ColumnPath.get(path))));
    for (int group = 0; group < reader.getRowGroups().size(); group++) {
      if (!mayHaveNulls(reader.getRowGroups().get(group), ColumnPath.get(path))) {
        continue;
      }
      try (PageReadStore pages = reader.readRowGroup(group)) {
        ColumnReader entries =
            new ColumnReaderImpl(
                column, pages.getPageReader(column), new PrimitiveConverter() {}, null);
        for (long left = pages.getPageReader(column).getTotalValueCount();
            left > 0;
            left--, entries.consume()) {
          int repetition = entries.getCurrentRepetitionLevel();
          if (repetition > 0 && entries.getCurrentDefinitionLevel() < filled[repetition]) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** The file's schema, with only these columns. */
  MessageType schemaOf(Set<ColumnPath> columns) {
    return new MessageType(schema().getName(), fieldsOf(schema(), new String[0], columns));
  }

  private static List<Type> fieldsOf(GroupType group, String[] above, Set<ColumnPath> columns) {
    List<Type> kept = new ArrayList<>();
    for (Type field : group.getFields()) {
      String[] path = Arrays.copyOf(above, above.length + 1);
      path[above.length] = field.getName();
      if (!field.isPrimitive()) {
        List<Type> inner = fieldsOf(field.asGroupType(), path, columns);
        if (!inner.isEmpty()) {
          kept.add(field.asGroupType().withNewFields(inner));
        }
      } else if (columns.contains(ColumnPath.get(path))) {
        kept.add(field);
      }
    }
    return kept;
  }

  private static boolean mayHaveNulls(BlockMetaData group, ColumnPath path) {
    return group.getRowCount() > 0
        && group.getColumns().stream()
            .anyMatch(
                chunk -> chunk.getPath().equals(path) && chunk.getStatistics().getNumNulls() != 0);
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
