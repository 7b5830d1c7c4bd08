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

/** An open file, as the streams that parquet-java reads. */
public final class SharedFile implements InputFile, Closeable {
  private static final int LEAST_LOCAL_READ = 4096;
  private static final int MOST_LOCAL_READ = 1 << 20;

  private final FileBytes bytes;
  private final String name;
  private final FileWindow window;

  public SharedFile(FileBytes bytes, String name) {
    this.bytes = bytes;
    this.name = name;
    window = new FileWindow(bytes);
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

  FSDataInputStream newHadoopStream() throws IOException {
    if (bytes instanceof RemoteFile remote) {
      remote.lend();
    }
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
    private boolean hasJustMoved = true;

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int at, int wanted) throws IOException {
      int count = (int) Math.min(wanted, getLength() - position);
      if (count <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      if (bytes instanceof RemoteFile remote) {
        // Pages are read in bulk. A filter that only looks at a dictionary starts with its header,
        // which is parsed a byte at a time, and may then skip the row group.
        if (hasJustMoved && count > 1) {
          remote.fetchRowGroupAt(position);
        }
        count = remote.read(position, target, at, count);
      } else {
        count = Math.min(count, MOST_LOCAL_READ);
        Bytes loaded = window.load(position, count, position + LEAST_LOCAL_READ);
        System.arraycopy(loaded.array(), loaded.position(), target, at, count);
      }
      hasJustMoved = false;
      position += Math.max(0, count);
      return count;
    }

    @Override
    public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate)
        throws IOException {
      if (bytes instanceof RemoteFile remote) {
        remote.readVectored(ranges);
      } else {
        super.readVectored(ranges, allocate);
      }
    }

    @Override
    public void seek(long target) {
      position = target;
      hasJustMoved = true;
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
