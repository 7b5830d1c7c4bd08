package io.arraylane.parquet.decode;

import io.arraylane.interop.Errors;
import io.arraylane.parquet.io.Decompressor;
import io.arraylane.parquet.io.FileBytes;
import io.arraylane.parquet.io.RemoteFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A split of a file whose footer shows that we can read all the wanted lists. */
public final class ListFile {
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
          Encoding.DELTA_BINARY_PACKED,
          Encoding.DELTA_BYTE_ARRAY);

  /**
   * A row group that has rows.
   *
   * @param index its place among the row groups of the split
   * @param bytesPerRow the mean over all the lists; it sizes batches and proves nothing
   */
  public record RowGroup(
      int index,
      long firstRow,
      long rows,
      Map<ListLayout, ColumnChunkMetaData> chunks,
      long bytesPerRow) {}

  /** Why Spark must read the file. */
  private static final class Declined extends Exception {
    private static final long serialVersionUID = 1L;

    Declined(String reason) {
      super(reason, null, false, false);
    }
  }

  private final Footer footer;
  private final Decompressor decompressor;
  private final List<ListLayout> layouts = new ArrayList<>();
  private final NavigableMap<Long, RowGroup> rowGroups = new TreeMap<>();
  // Null for a local file, whose pages are read as they are needed.
  private ReadPlan plan;
  private final WantedRows wanted = WantedRows.current();
  private final Map<Long, Optional<OffsetIndex>> pagesByChunk = new HashMap<>();

  private ListFile(Footer footer, StructType lists, Configuration conf) throws Declined {
    this.footer = footer;
    decompressor = new Decompressor(conf);
    resolve(footer.reader.getFileMetaData(), lists, conf);
    List<BlockMetaData> blocks = footer.reader.getRowGroups();
    for (int index = 0; index < blocks.size(); index++) {
      if (blocks.get(index).getRowCount() > 0) {
        RowGroup group = rowGroup(index, blocks.get(index));
        if (group.firstRow() < 0 || rowGroups.put(group.firstRow(), group) != null) {
          throw new Declined("its rows cannot be numbered");
        }
      }
    }
  }

  /**
   * Nothing if Spark must read the file, or must be the one to say what is wrong with it.
   *
   * @param lists lists of numbers, and structs that hold only those
   */
  public static Optional<ListFile> of(Footer footer, StructType lists, Configuration conf) {
    try {
      return Optional.of(new ListFile(footer, lists, conf));
    } catch (Exception reason) {
      LOG.info("Arraylane does not read the lists of {}: {}", footer.file, reason.getMessage());
      return Optional.empty();
    }
  }

  /**
   * Has a remote file fetch the lists together with the other columns. Call it before the format's
   * reader opens the file.
   *
   * @param others the columns which that reader takes
   * @param filter that by which it leaves out pages
   */
  public void planReads(
      Supplier<List<ColumnDescriptor>> others, Supplier<Optional<FilterPredicate>> filter) {
    if (bytes() instanceof RemoteFile remote) {
      List<ColumnDescriptor> columns = new ArrayList<>(others.get());
      layouts.forEach(
          layout -> columns.add(footer.schema().getColumnDescription(layout.path().toArray())));
      plan = new ReadPlan(footer, this, remote, columns, filter.get());
    }
  }

  /** In the order of the wanted fields, depth first. */
  public List<ListLayout> layouts() {
    return layouts;
  }

  FileBytes bytes() {
    return footer.file.bytes();
  }

  Decompressor decompressor() {
    return decompressor;
  }

  boolean verifiesPages() {
    return footer.options.usePageChecksumVerification();
  }

  /** Those of the split, in order. */
  public Collection<RowGroup> rowGroups() {
    return rowGroups.values();
  }

  public RowGroup rowGroupOf(long row) {
    Map.Entry<Long, RowGroup> entry = rowGroups.floorEntry(row);
    if (entry == null || row - entry.getKey() >= entry.getValue().rows()) {
      throw new ParquetDecodingException("No row group holds row " + row);
    }
    return entry.getValue();
  }

  /** Null if the file has none, or if to read it would cost a request. */
  OffsetIndex offsetIndex(RowGroup group, ColumnChunkMetaData chunk) throws IOException {
    if (plan != null) {
      return plan.offsetIndex(group.index(), chunk);
    }
    return wanted.isAll() ? footer.reader.readOffsetIndex(chunk) : pagesToSkip(chunk).orElse(null);
  }

  public WantedRows wanted() {
    return wanted;
  }

  /** Of the split. */
  public long firstRow() {
    return rowGroups.isEmpty() ? 0 : rowGroups.firstKey();
  }

  public long endRow() {
    return rowGroups.isEmpty() ? 0 : rowGroups.lastKey() + rowGroups.lastEntry().getValue().rows();
  }

  /** Present for a chunk of lists of which only some rows are wanted, if its pages are known. */
  Optional<OffsetIndex> pagesToSkip(ColumnChunkMetaData chunk) {
    if (wanted.isAll() || layouts.stream().noneMatch(each -> each.path().equals(chunk.getPath()))) {
      return Optional.empty();
    }
    return pagesByChunk.computeIfAbsent(
        chunk.getStartingPos(),
        start -> {
          try {
            for (ChunkPages noted : wanted.pages()) {
              if (noted.chunkStart == start && noted.footerChecksum == footer.checksum()) {
                return Optional.of(noted);
              }
            }
            return Optional.ofNullable(footer.reader.readOffsetIndex(chunk));
          } catch (IOException e) {
            throw Errors.rethrow(e);
          }
        });
  }

  /** Where to note the chunk's pages as they are read. Null if nobody needs that. */
  ChunkPages notesFor(ColumnChunkMetaData chunk) throws IOException {
    if (!wanted.notesPages() || chunk.getOffsetIndexReference() != null) {
      return null;
    }
    long start = chunk.getStartingPos();
    ChunkPages pages = new ChunkPages(footer.checksum(), start, start + chunk.getTotalSize());
    wanted.pages().add(pages);
    return pages;
  }

  /** The parts of a chunk that are fetched, in order. None if all of it is at hand. */
  List<ReadPlan.PageRun> fetchedRuns(RowGroup group, ColumnChunkMetaData chunk) {
    return plan == null ? List.of() : plan.runs(group.index(), chunk);
  }

  private void resolve(FileMetaData file, StructType lists, Configuration conf) throws Declined {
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
    for (int i = 0; i < lists.length(); i++) {
      StructField wanted = lists.fields()[i];
      if (!ListLayout.collect(matched.getType(i), wanted.dataType(), List.of(), layouts)) {
        throw new Declined(wanted.name() + " is not stored as " + wanted.dataType().sql());
      }
    }
    for (ListLayout layout : layouts) {
      if (!stored.containsPath(layout.path().toArray()) || layout.valueLevel() > Byte.MAX_VALUE) {
        throw new Declined("it lacks the column " + layout.path().toDotString());
      }
    }
  }

  private RowGroup rowGroup(int index, BlockMetaData block) throws Declined {
    Map<ColumnPath, ColumnChunkMetaData> stored = new HashMap<>();
    block.getColumns().forEach(chunk -> stored.putIfAbsent(chunk.getPath(), chunk));
    Map<ListLayout, ColumnChunkMetaData> chunks = new HashMap<>();
    double bytes = 0;
    for (ListLayout layout : layouts) {
      ColumnChunkMetaData chunk = stored.get(layout.path());
      if (chunk == null) {
        throw new Declined("a row group lacks " + layout.path());
      }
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
    return new RowGroup(index, block.getRowIndexOffset(), block.getRowCount(), chunks, bytesPerRow);
  }
}
