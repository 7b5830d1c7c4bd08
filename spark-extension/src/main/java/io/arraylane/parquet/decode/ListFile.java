package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Decompressor;
import io.arraylane.parquet.io.FileBytes;
import io.arraylane.type.Primitives;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A split of a file whose footer shows that we can read all the wanted lists. */
public final class ListFile implements Closeable {
  public static final String ROW_INDEX = ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME();

  private static final Logger LOG = LoggerFactory.getLogger(ListFile.class);

  // Old writers list BIT_PACKED without using it. Spark too refuses a page that does.
  @SuppressWarnings("deprecation")
  private static final Set<Encoding> ENCODINGS =
      Set.of(
          Encoding.RLE,
          Encoding.BIT_PACKED,
          Encoding.PLAIN,
          Encoding.PLAIN_DICTIONARY,
          Encoding.RLE_DICTIONARY,
          Encoding.BYTE_STREAM_SPLIT,
          Encoding.DELTA_BINARY_PACKED);

  /**
   * A row group that has rows.
   *
   * @param bytesPerRow the mean over all the lists; it sizes batches and proves nothing
   */
  public record RowGroup(
      long firstRow, long rows, Map<ListLayout, ColumnChunkMetaData> chunks, long bytesPerRow) {}

  /** Why Spark must read the file. */
  private static final class Declined extends Exception {
    private static final long serialVersionUID = 1L;

    Declined(String reason) {
      super(reason, null, false, false);
    }
  }

  private final ParquetFileReader footer;
  private final FileBytes bytes;
  private final Decompressor decompressor;
  private final boolean verifiesPages;
  private final List<ListLayout> layouts;
  private final NavigableMap<Long, RowGroup> rowGroups = new TreeMap<>();

  private ListFile(
      ParquetFileReader footer,
      FileBytes bytes,
      StructType lists,
      Configuration conf,
      boolean verifiesPages)
      throws Declined {
    this.footer = footer;
    this.bytes = bytes;
    this.verifiesPages = verifiesPages;
    decompressor = new Decompressor(conf);
    layouts = resolve(footer.getFileMetaData(), lists, conf);
    for (BlockMetaData block : footer.getRowGroups()) {
      if (block.getRowCount() > 0) {
        RowGroup group = rowGroup(block);
        if (group.firstRow() < 0 || rowGroups.put(group.firstRow(), group) != null) {
          throw new Declined("its rows cannot be numbered");
        }
      }
    }
  }

  /** Nothing if Spark must read the file, or must be the one to say what is wrong with it. */
  public static Optional<ListFile> open(
      PartitionedFile split, StructType lists, Configuration conf) {
    ParquetFileReader footer = null;
    try {
      if (conf.get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
        throw new Declined("encryption is configured");
      }
      FileSystem system = split.toPath().getFileSystem(conf);
      FileStatus status = system.getFileStatus(split.toPath());
      ParquetReadOptions options =
          ParquetReadOptions.builder(new HadoopParquetConfiguration(conf))
              .withRecordFilter(FilterCompat.NOOP)
              .withRange(split.start(), split.start() + split.length())
              .build();
      footer = ParquetFileReader.open(HadoopInputFile.fromStatus(status, conf), options);
      FileBytes bytes = new FileBytes(system, split.toPath(), status.getLen());
      return Optional.of(
          new ListFile(footer, bytes, lists, conf, options.usePageChecksumVerification()));
    } catch (Exception reason) {
      IOUtils.closeStream(footer);
      LOG.info("Spark reads the lists of {}: {}", split.urlEncodedPath(), reason.getMessage());
      return Optional.empty();
    }
  }

  public List<ListLayout> layouts() {
    return layouts;
  }

  FileBytes bytes() {
    return bytes;
  }

  Decompressor decompressor() {
    return decompressor;
  }

  boolean verifiesPages() {
    return verifiesPages;
  }

  public RowGroup rowGroupOf(long row) {
    Map.Entry<Long, RowGroup> entry = rowGroups.floorEntry(row);
    if (entry == null || row - entry.getKey() >= entry.getValue().rows()) {
      throw new ParquetDecodingException("No row group holds row " + row);
    }
    return entry.getValue();
  }

  /** Null if the file has none. */
  OffsetIndex offsetIndex(ColumnChunkMetaData chunk) throws IOException {
    return footer.readOffsetIndex(chunk);
  }

  @Override
  public void close() throws IOException {
    try (footer) {
      bytes.close();
    }
  }

  private static List<ListLayout> resolve(FileMetaData file, StructType lists, Configuration conf)
      throws Declined {
    MessageType stored = file.getSchema();
    if (file.getEncryptionType() != FileMetaData.EncryptionType.UNENCRYPTED) {
      throw new Declined("it is encrypted");
    }
    if (stored.getFields().stream()
        .anyMatch(field -> field.getName().equalsIgnoreCase(ROW_INDEX))) {
      throw new Declined("it has a column named " + ROW_INDEX);
    }
    // Spark's own matching by case and field id. It invents a field for a missing column.
    MessageType matched = ParquetReadSupport.getRequestedSchema(stored, lists, conf, true);
    List<ListLayout> layouts = new ArrayList<>();
    for (StructField list : lists.fields()) {
      Type field = matched.getType(layouts.size());
      if (!stored.containsField(field.getName())) {
        throw new Declined("it lacks the column " + list.name());
      }
      DataType element = ((ArrayType) list.dataType()).elementType();
      layouts.add(
          ListLayout.of(field, Primitives.of(element).orElseThrow())
              .orElseThrow(
                  () ->
                      new Declined(list.name() + " is not stored as a list of " + element.sql())));
    }
    return layouts;
  }

  private RowGroup rowGroup(BlockMetaData block) throws Declined {
    Map<ListLayout, ColumnChunkMetaData> chunks = new HashMap<>();
    double bytes = 0;
    for (ListLayout layout : layouts) {
      ColumnChunkMetaData chunk =
          block.getColumns().stream()
              .filter(each -> each.getPath().equals(layout.path()))
              .findFirst()
              .orElseThrow(() -> new Declined("a row group lacks " + layout.path()));
      if (!ENCODINGS.containsAll(chunk.getEncodings())) {
        throw new Declined(layout.path() + " has the encodings " + chunk.getEncodings());
      }
      if (!decompressor.supports(chunk.getCodec())) {
        throw new Declined("the codec " + chunk.getCodec() + " is not installed");
      }
      chunks.put(layout, chunk);
      bytes += (double) chunk.getValueCount() * layout.type().bytes();
    }
    long bytesPerRow = Math.max(1, (long) Math.ceil(bytes / (double) block.getRowCount()));
    return new RowGroup(block.getRowIndexOffset(), block.getRowCount(), chunks, bytesPerRow);
  }
}
