package io.arraylane.parquet.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * An open file as the streams that parquet-java and Spark read. Its footer is fetched only once.
 */
public final class SharedFile implements InputFile, Closeable {
  private static final int TAIL_BYTES = 64 << 10;
  private static final int MOST_AT_ONCE = 8 << 20;

  private final FileBytes bytes;
  private final String name;
  private final FileWindow window;

  public SharedFile(FileBytes bytes, String name) {
    this.bytes = bytes;
    this.name = name;
    window = new FileWindow(bytes, 1);
  }

  public FileBytes bytes() {
    return bytes;
  }

  @Override
  public long getLength() {
    return bytes.length();
  }

  @Override
  public SeekableInputStream newStream() {
    return HadoopStreams.wrap(new FSDataInputStream(new Stream()));
  }

  FSDataInputStream newHadoopStream() {
    return new FSDataInputStream(new Stream());
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  @Override
  public String toString() {
    return name;
  }

  /** It has a position of its own, and to close it leaves the file open. */
  private final class Stream extends FSInputStream {
    private long position;

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int at, int wanted) throws IOException {
      int count = (int) Math.min(Math.min(wanted, MOST_AT_ONCE), getLength() - position);
      if (count <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      // The footer's length comes first, and is followed by small reads of all that lies near it.
      long tail = Math.max(0, getLength() - TAIL_BYTES);
      long from = Math.min(position, tail);
      long to =
          position + count > tail ? getLength() : position + Math.max(count, FileBytes.ALIGNMENT);
      Bytes loaded = window.load(from, (int) (to - from), to);
      System.arraycopy(
          loaded.array(), loaded.position() + (int) (position - from), target, at, count);
      position += count;
      return count;
    }

    @Override
    public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate)
        throws IOException {
      if (bytes instanceof RemoteFile remote) {
        remote.stream.readVectored(ranges, allocate);
      } else {
        super.readVectored(ranges, allocate);
      }
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
