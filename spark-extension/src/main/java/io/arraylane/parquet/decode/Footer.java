package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.SharedFile;
import io.arraylane.type.stored.Float16Lists;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.StructType;

/** The footer of an open file, with the row groups of one split. To close it closes the file. */
public final class Footer implements Closeable {
  final SharedFile file;
  final ParquetFileReader reader;
  final boolean verifiesPages;

  /** Closes the file if it throws. */
  public Footer(SharedFile file, long start, long length, Configuration conf) throws IOException {
    this.file = file;
    try {
      ParquetReadOptions options =
          ParquetReadOptions.builder(new HadoopParquetConfiguration(conf))
              .withRecordFilter(FilterCompat.NOOP)
              .withRange(start, start + length)
              .build();
      verifiesPages = options.usePageChecksumVerification();
      reader = ParquetFileReader.open(file, options);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeStream(file);
      throw e;
    }
  }

  public SharedFile file() {
    return file;
  }

  public MessageType schema() {
    return reader.getFileMetaData().getSchema();
  }

  /** Whether the file may have lists that Spark's vectorized reader refuses or misreads. */
  public boolean troublesSpark() {
    return isFromDuckDb() || Float16Lists.areIn(schema());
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
      for (ColumnDescriptor each :
          ParquetReadSupport.getRequestedSchema(schema(), wanted, conf, true).getColumns()) {
        if (schema().containsPath(each.getPath())
            && each.getMaxRepetitionLevel() > 0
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
    reader.setRequestedSchema(new MessageType("column", only(schema().getType(path[0]), path, 1)));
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

  /** The field at this depth of the path, without the columns that lie off the path. */
  private static Type only(Type field, String[] path, int depth) {
    return field.isPrimitive()
        ? field
        : field
            .asGroupType()
            .withNewFields(only(field.asGroupType().getType(path[depth]), path, depth + 1));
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
