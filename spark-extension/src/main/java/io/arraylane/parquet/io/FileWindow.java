package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import java.io.IOException;

/** The part of a file that one column is reading, in a buffer that slides forwards. */
public final class FileWindow {
  private static final int LOCAL_READ = 64 << 10;
  private static final int LEAST_REMOTE_READ = 1 << 20;
  private static final int MOST_REMOTE_READ = 8 << 20;
  private static final int REMOTE_READS_TOGETHER = 16 << 20;

  private final FileBytes file;
  private final int leastRead;
  private Buffer spare = new Buffer();
  private byte[] array = new byte[Bytes.PADDING];
  private long start;
  private long end;
  // What follows the window, on its way while that is decoded. Null if nothing is.
  private FileBytes.Request ahead;
  private long aheadEnd;

  /** One of so many that are open at once. */
  public FileWindow(FileBytes file, int windows) {
    this.file = file;
    leastRead =
        file.isRemote()
            ? Math.max(
                LEAST_REMOTE_READ, Math.min(MOST_REMOTE_READ, REMOTE_READS_TOGETHER / windows))
            : LOCAL_READ;
  }

  /**
   * Bytes of the file, valid until the next call. It reads ahead, but not far past {@code limit}.
   */
  public Bytes load(long position, int length, long limit) throws IOException {
    if (position < start || position + length > end) {
      long from = position - position % FileBytes.ALIGNMENT;
      if (ahead != null && from >= start && from < aheadEnd) {
        slide(Math.min(from, end), aheadEnd, ahead);
      } else if (ahead != null) {
        // The abandoned read may yet write to it.
        spare = new Buffer();
      }
      ahead = null;
      if (position < start || position + length > end) {
        long to = aligned(Math.max(position + length, Math.min(position + leastRead, limit)));
        long missing = from >= start && from < end ? end : from;
        slide(from, to, file.request(missing, Math.toIntExact(to - missing), spare));
      }
      if (file.isRemote() && end < Math.min(limit, file.length())) {
        aheadEnd = aligned(Math.min(end + leastRead, limit));
        ahead = file.request(end, (int) (aheadEnd - end), spare);
      }
    }
    return new Bytes(array, (int) (position - start), length);
  }

  private long aligned(long position) {
    return Math.min(position + Math.floorMod(-position, FileBytes.ALIGNMENT), file.length());
  }

  /** {@code rest} brings what the window lacks. */
  private void slide(long from, long to, FileBytes.Request rest) throws IOException {
    int size = Math.toIntExact(to - from);
    int kept = from >= start && from < end ? (int) (end - from) : 0;
    byte[] old = array;
    if (size > array.length - Bytes.PADDING) {
      // Pages vary a little in size.
      array = new byte[Math.addExact(size, Math.min(size / 8, 1 << 20) + Bytes.PADDING)];
    }
    if (kept > 0) {
      System.arraycopy(old, (int) (from - start), array, 0, kept);
    }
    // Should the read fail, the window holds nothing.
    start = 0;
    end = 0;
    rest.copyTo(array, kept);
    start = from;
    end = to;
  }
}
