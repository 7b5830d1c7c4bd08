package io.arraylane.parquet.decode;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/**
 * The pages of a chunk of flat lists that has no offset index, as noted while it was read. Unlike
 * in a chunk with one, a page may begin within a row. Only the pages in which a row starts are
 * listed, each with the first row that does.
 */
public final class ChunkPages implements OffsetIndex {
  private record Start(long offset, long firstRow, boolean continuesRow) {}

  /** Tells whether the offsets are those of the file at hand. */
  final int footerChecksum;

  final long chunkStart;
  private final long chunkEnd;
  private final List<Start> starts = new ArrayList<>();
  private long lastDictionaryPage = -1;
  private long rows;

  ChunkPages(int footerChecksum, long chunkStart, long chunkEnd) {
    this.footerChecksum = footerChecksum;
    this.chunkStart = chunkStart;
    this.chunkEnd = chunkEnd;
  }

  /** Notes the next data page. */
  void add(long offset, int entries, Runs repetitions, boolean usesDictionary) {
    int leading = repetitions.skipWhile(1, entries);
    if (leading < entries) {
      starts.add(new Start(offset, rows, leading > 0));
    }
    for (int left = entries - leading; left > 0; rows++) {
      repetitions.next();
      left -= 1 + repetitions.skipWhile(1, left - 1);
    }
    lastDictionaryPage = usesDictionary ? offset : lastDictionaryPage;
  }

  /** Whether the page begins with the end of the row before its first. */
  static boolean continuesRow(OffsetIndex index, int page) {
    return index instanceof ChunkPages noted && noted.starts.get(page).continuesRow;
  }

  /** Whether a page from this offset on may need the dictionary. Writers soon give up on one. */
  static boolean needsDictionary(OffsetIndex index, long offset) {
    return !(index instanceof ChunkPages noted) || offset <= noted.lastDictionaryPage;
  }

  @Override
  public int getPageCount() {
    return starts.size();
  }

  @Override
  public long getOffset(int page) {
    return starts.get(page).offset;
  }

  @Override
  public int getCompressedPageSize(int page) {
    return Math.toIntExact(
        (page + 1 < starts.size() ? getOffset(page + 1) : chunkEnd) - getOffset(page));
  }

  @Override
  public long getFirstRowIndex(int page) {
    return starts.get(page).firstRow;
  }

  /** In the stored format of a vector index. */
  public void write(DataOutput out) throws IOException {
    out.writeInt(footerChecksum);
    out.writeLong(chunkStart);
    out.writeLong(chunkEnd);
    out.writeLong(lastDictionaryPage);
    out.writeInt(starts.size());
    for (Start start : starts) {
      out.writeLong(start.offset);
      out.writeLong(start.firstRow);
      out.writeBoolean(start.continuesRow);
    }
  }

  public static ChunkPages read(DataInput in) throws IOException {
    ChunkPages pages = new ChunkPages(in.readInt(), in.readLong(), in.readLong());
    pages.lastDictionaryPage = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      pages.starts.add(new Start(in.readLong(), in.readLong(), in.readBoolean()));
    }
    return pages;
  }
}
