package io.arraylane.parquet.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileRange;
import org.apache.parquet.io.InputFile;

/**
 * A file for which each read may be a request. Two readers share it: ours for the lists, and the
 * format's own for the other columns. Together they should cost what the format's reader would cost
 * alone. So when either first touches a row group, the pages of both are fetched at once, and the
 * footer and page indexes are fetched only once. Any other read goes straight to the stream.
 */
public final class RemoteFile implements FileBytes {
  private record RowGroup(long end, Supplier<List<ByteRange>> pages, boolean isVectored) {}

  private final RemoteStream stream;
  private final long length;
  private final FetchedBytes metadata = new FetchedBytes();
  // Those not yet fetched, by where they start.
  private final Map<Long, List<ByteRange>> indexes = new HashMap<>();
  private final NavigableMap<Long, RowGroup> rowGroups = new TreeMap<>();

  private FetchedBytes current = new FetchedBytes();
  // The format's reader may be one row group ahead of ours. Null once ours has caught up.
  private FetchedBytes previous;
  private boolean isReadingFooter = true;
  private boolean isWhole;
  private boolean wasLent;

  public RemoteFile(InputFile file) throws IOException {
    stream = new RemoteStream(file);
    length = file.getLength();
  }

  /** Fetches the whole of a small file, which stays in memory. */
  public void fetchWhole() throws IOException {
    stream.fetch(List.of(new ByteRange(0, length)), false, metadata);
    isWhole = true;
  }

  /** What has been read so far is the footer, and stays in memory. */
  public void footerIsRead() {
    isReadingFooter = false;
  }

  /** A read of one of these page indexes will fetch them all, and they stay in memory. */
  public void expectIndexes(List<ByteRange> together) {
    together.forEach(index -> indexes.put(index.start(), together));
  }

  /** The first read of pages within {@code extent} will fetch all that {@code pages} names. */
  public void expectRowGroup(
      ByteRange extent, Supplier<List<ByteRange>> pages, boolean isVectored) {
    if (!isWhole) {
      rowGroups.put(extent.start(), new RowGroup(extent.end(), pages, isVectored));
    }
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public int alignment() {
    return 1;
  }

  /** For our reader of pages. */
  @Override
  public void readFully(long position, byte[] target, int at, int count) throws IOException {
    fetchRowGroupAt(position);
    if (current.from(position, 1) != null) {
      previous = null;
    }
    for (int done = 0; done < count; ) {
      ByteBuffer held = held(position + done, count - done);
      if (held == null) {
        stream.readFully(position + done, target, at + done, count - done);
        return;
      }
      held.get(0, target, at + done, held.limit());
      done += held.limit();
    }
  }

  /** For the format's reader, which may get fewer bytes than it asks for. */
  int read(long position, byte[] target, int at, int most) throws IOException {
    List<ByteRange> together = indexes.get(position);
    if (together != null) {
      stream.fetch(ByteRange.merge(together), false, metadata);
      together.forEach(index -> indexes.remove(index.start()));
    }
    ByteBuffer held = held(position, most);
    if (held != null) {
      held.get(0, target, at, held.limit());
      return held.limit();
    }
    int count = stream.read(position, target, at, most);
    if (isReadingFooter && count > 0) {
      metadata.add(position, ByteBuffer.wrap(Arrays.copyOfRange(target, at, at + count)));
    }
    return count;
  }

  /** For the format's reader. It gets views of what is in memory. */
  void readVectored(List<? extends FileRange> ranges) throws IOException {
    List<FileRange> missing = new ArrayList<>();
    for (FileRange range : ranges) {
      fetchRowGroupAt(range.getOffset());
      ByteBuffer held = held(range.getOffset(), range.getLength());
      if (held != null && held.limit() == range.getLength()) {
        range.setData(CompletableFuture.completedFuture(held));
      } else {
        missing.add(range);
      }
    }
    List<CompletableFuture<ByteBuffer>> replies =
        stream.request(
            missing.stream()
                .map(each -> new ByteRange(each.getOffset(), each.getOffset() + each.getLength()))
                .toList());
    for (int i = 0; i < missing.size(); i++) {
      missing.get(i).setData(replies.get(i));
    }
  }

  /** Does nothing if no row group is expected there, or if it has been fetched before. */
  void fetchRowGroupAt(long position) throws IOException {
    Map.Entry<Long, RowGroup> entry = rowGroups.floorEntry(position);
    if (entry != null && position < entry.getValue().end()) {
      RowGroup group = rowGroups.remove(entry.getKey());
      previous = current;
      current = new FetchedBytes();
      stream.fetch(ByteRange.merge(group.pages().get()), group.isVectored(), current);
    }
  }

  /**
   * The format's reader opens the file. The first time it takes over our stream. Spark 4.0 then
   * opens another, which S3A reads with one request, as it has not seen that one seek backwards.
   */
  void lend() throws IOException {
    if (wasLent) {
      stream.close();
    }
    wasLent = true;
  }

  private ByteBuffer held(long position, int most) {
    ByteBuffer held = current.from(position, most);
    held = held == null && previous != null ? previous.from(position, most) : held;
    return held == null ? metadata.from(position, most) : held;
  }

  @Override
  public void close() throws IOException {
    current = new FetchedBytes();
    previous = null;
    stream.close();
  }
}
