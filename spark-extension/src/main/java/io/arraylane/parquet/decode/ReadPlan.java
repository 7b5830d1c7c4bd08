package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.ByteRange;
import io.arraylane.parquet.io.RemoteFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.schema.MessageType;

/**
 * The pages of a remote file that parquet-java would fetch, were it to read all of a scan's
 * columns. This only decides what is fetched together. Which rows are read is still for the
 * format's reader to say, so a wrong plan costs requests and changes no result.
 */
final class ReadPlan {
  /**
   * Consecutive pages of a column chunk.
   *
   * @param firstRow counted from the start of the row group, as is {@code endRow}
   */
  record PageRun(long firstRow, long endRow, ByteRange bytes) {}

  private final ParquetFileReader reader;
  private final ListFile lists;
  private final long fileBytes;
  private final MessageType columns;
  private final Set<ColumnPath> paths;
  private final Optional<FilterPredicate> filter;
  // For each row group, the rows that the page index leaves. Null until it is asked for.
  private final RowRanges[] keptRows;

  ReadPlan(
      Footer footer,
      ListFile lists,
      RemoteFile file,
      List<ColumnDescriptor> columns,
      Optional<FilterPredicate> filter) {
    reader = footer.reader;
    this.lists = lists;
    fileBytes = file.length();
    paths = Footer.pathsOf(columns);
    this.columns = footer.schemaOf(paths);
    this.filter = filter.filter(unused -> footer.options.useColumnIndexFilter());
    keptRows = new RowRanges[reader.getRowGroups().size()];
    for (int i = 0; i < keptRows.length; i++) {
      int group = i;
      List<ColumnChunkMetaData> chunks = chunks(group);
      List<ByteRange> whole = inFile(chunks.stream().map(ReadPlan::bytesOf));
      if (!whole.isEmpty()) {
        file.expectRowGroup(
            new ByteRange(
                whole.stream().mapToLong(ByteRange::start).min().orElseThrow(),
                whole.stream().mapToLong(ByteRange::end).max().orElseThrow()),
            () -> pagesOf(group),
            footer.options.useHadoopVectoredIo());
      }
      if (this.filter.isPresent()) {
        file.expectIndexes(
            bytesOf(chunks.stream().map(ColumnChunkMetaData::getOffsetIndexReference)));
        bytesOf(chunks.stream().map(ColumnChunkMetaData::getColumnIndexReference))
            .forEach(index -> file.expectIndexes(List.of(index)));
      }
    }
  }

  /** Null unless the filter or the task leaves out rows, as only then is it worth reading. */
  OffsetIndex offsetIndex(int group, ColumnChunkMetaData chunk) {
    return keptRows(group).rowCount() == block(group).getRowCount()
        ? lists.pagesToSkip(chunk).orElse(null)
        : reader.getColumnIndexStore(group).getOffsetIndex(chunk.getPath());
  }

  /** In order. None if the whole chunk is fetched. */
  List<PageRun> runs(int group, ColumnChunkMetaData chunk) {
    OffsetIndex index = offsetIndex(group, chunk);
    boolean skipsUnwanted = lists.pagesToSkip(chunk).isPresent();
    long before = block(group).getRowIndexOffset();
    List<PageRun> runs = new ArrayList<>();
    for (int page = 0; index != null && page < index.getPageCount(); page++) {
      long firstRow = index.getFirstRowIndex(page);
      long lastRow = index.getLastRowIndex(page, block(group).getRowCount());
      long touched = firstRow - (ChunkPages.continuesRow(index, page) ? 1 : 0);
      if (keptRows(group).isOverlapping(touched, lastRow)
          && (!skipsUnwanted || lists.wanted().next(before + touched) <= before + lastRow)) {
        long start = index.getOffset(page);
        long end = start + index.getCompressedPageSize(page);
        if (!runs.isEmpty() && runs.get(runs.size() - 1).endRow() == firstRow) {
          PageRun last = runs.remove(runs.size() - 1);
          firstRow = last.firstRow();
          start = last.bytes().start();
        }
        runs.add(new PageRun(firstRow, lastRow + 1, new ByteRange(start, end)));
      }
    }
    return runs;
  }

  private List<ByteRange> pagesOf(int group) {
    List<ByteRange> ranges = new ArrayList<>();
    for (ColumnChunkMetaData chunk : chunks(group)) {
      List<PageRun> runs = runs(group, chunk);
      if (runs.isEmpty() && lists.pagesToSkip(chunk).isEmpty()) {
        ranges.add(bytesOf(chunk));
      } else if (!runs.isEmpty()) {
        OffsetIndex index = offsetIndex(group, chunk);
        // The dictionary, if there is one, lies before the first data page.
        if (ChunkPages.needsDictionary(index, runs.get(0).bytes().start())) {
          ranges.add(new ByteRange(chunk.getStartingPos(), index.getOffset(0)));
        }
        runs.forEach(run -> ranges.add(run.bytes()));
      }
    }
    return inFile(ranges.stream());
  }

  private RowRanges keptRows(int group) {
    if (keptRows[group] == null && filter.isEmpty()) {
      keptRows[group] = RowRanges.createSingle(block(group).getRowCount());
    } else if (keptRows[group] == null) {
      reader.setRequestedSchema(columns);
      keptRows[group] =
          ColumnIndexFilter.calculateRowRanges(
              FilterCompat.get(filter.get()),
              reader.getColumnIndexStore(group),
              paths,
              block(group).getRowCount());
    }
    return keptRows[group];
  }

  private BlockMetaData block(int group) {
    return reader.getRowGroups().get(group);
  }

  private List<ColumnChunkMetaData> chunks(int group) {
    return block(group).getColumns().stream()
        .filter(chunk -> paths.contains(chunk.getPath()))
        .toList();
  }

  private static ByteRange bytesOf(ColumnChunkMetaData chunk) {
    return new ByteRange(chunk.getStartingPos(), chunk.getStartingPos() + chunk.getTotalSize());
  }

  private List<ByteRange> bytesOf(Stream<IndexReference> indexes) {
    return inFile(
        indexes
            .filter(Objects::nonNull)
            .map(each -> new ByteRange(each.getOffset(), each.getOffset() + each.getLength())));
  }

  /** A damaged footer may name any range. Whoever needs such bytes reports it. */
  private List<ByteRange> inFile(Stream<ByteRange> ranges) {
    return ranges
        .filter(each -> each.start() >= 0 && each.start() < each.end() && each.end() <= fileBytes)
        .toList();
  }
}
