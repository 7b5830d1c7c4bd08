package io.arraylane.testing;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Local files under the scheme {@code store:}, served as an object store serves them. It counts
 * requests and bytes, and can be made to give short reads, and to fail in mid-read.
 */
public final class StoreFileSystem extends RawLocalFileSystem {
  public static final Map<String, AtomicInteger> CALLS = new ConcurrentHashMap<>();
  public static final AtomicLong BYTES = new AtomicLong();
  public static volatile int mostBytesPerRead = Integer.MAX_VALUE;

  /** A read of this position fails. */
  public static volatile long badPosition = -1;

  private static final ExecutorService REQUESTS =
      Executors.newCachedThreadPool(new ThreadFactoryBuilder().setDaemon(true).build());

  public static int calls(String kind) {
    return counter(kind).get();
  }

  private static AtomicInteger counter(String kind) {
    return CALLS.computeIfAbsent(kind, unused -> new AtomicInteger());
  }

  private static void roundTrip(String kind) {
    counter(kind).incrementAndGet();
  }

  @Override
  public URI getUri() {
    return URI.create("store:///");
  }

  @Override
  public String getScheme() {
    return "store";
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    roundTrip("status");
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(),
        local.isDirectory(),
        1,
        1 << 27,
        local.getModificationTime(),
        local.getPath());
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    roundTrip("open");
    return new FSDataInputStream(new Download(FileChannel.open(pathToFile(path).toPath())));
  }

  private static final class Download extends FSInputStream {
    private final FileChannel file;
    private long position;
    // A read from here continues the response to the last one.
    private long streamed = -1;

    Download(FileChannel file) {
      this.file = file;
    }

    private int fetch(long from, ByteBuffer target) throws IOException {
      // A network delivers in pieces, too.
      int count = Math.min(Math.min(mostBytesPerRead, 128 << 10), target.remaining());
      if (from <= badPosition && badPosition < from + count) {
        throw new IOException("Connection reset");
      }
      int read = file.read(target.slice(target.position(), count), from);
      target.position(target.position() + Math.max(0, read));
      BYTES.addAndGet(Math.max(0, read));
      return read;
    }

    @Override
    public int read(byte[] target, int at, int count) throws IOException {
      if (position != streamed) {
        roundTrip("read");
      }
      int read = fetch(position, ByteBuffer.wrap(target, at, count));
      position += Math.max(0, read);
      streamed = position;
      return read;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void readVectored(List<? extends FileRange> ranges, IntFunction<ByteBuffer> allocate) {
      for (FileRange range : ranges) {
        range.setData(
            CompletableFuture.supplyAsync(
                () -> download(range, allocate.apply(range.getLength())), REQUESTS));
      }
    }

    private ByteBuffer download(FileRange range, ByteBuffer target) {
      roundTrip("range");
      try {
        while (target.hasRemaining()) {
          if (fetch(range.getOffset() + target.position(), target) < 0) {
            throw new EOFException();
          }
        }
        return target.flip();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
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

    @Override
    public void close() throws IOException {
      counter("close").incrementAndGet();
      file.close();
    }
  }
}
