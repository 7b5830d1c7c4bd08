package io.arraylane.parquet.io;

import java.io.IOException;

/** The part of a file that one column is reading, in a buffer that slides forwards. */
public final class FileWindow {
  private static final int LEAST_READ = 64 << 10;

  private final FileBytes file;
  private byte[] array = new byte[Bytes.PADDING];
  private long start;
  private long end;

  public FileWindow(FileBytes file) {
    this.file = file;
  }

  /** Bytes of the file, valid until the next call. It reads ahead, but not past {@code limit}. */
  public Bytes load(long position, int length, long limit) throws IOException {
    if (position < start || position + length > end) {
      long to = Math.max(position + length, Math.min(position + LEAST_READ, limit));
      slide(
          position - position % file.alignment(),
          Math.min(to + Math.floorMod(-to, file.alignment()), file.length()));
    }
    return new Bytes(array, (int) (position - start), length);
  }

  private void slide(long from, long to) throws IOException {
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
    file.readFully(from + kept, array, kept, size - kept);
    start = from;
    end = to;
  }
}
