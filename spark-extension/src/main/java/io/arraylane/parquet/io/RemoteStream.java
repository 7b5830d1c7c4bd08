package io.arraylane.parquet.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.ParquetFileRange;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A file's stream, which is called just as parquet-java calls it. A store's client decides from
 * those calls what to request, what to read ahead and what to retry, so any other pattern of calls
 * would cost more, or fail more often, on some store.
 */
final class RemoteStream implements Closeable {
  // Both as in parquet-java.
  private static final int MOST_BYTES_AT_ONCE = 8 << 20;
  private static final int TIMEOUT_SECONDS = 300;

  private static final ByteBufferAllocator HEAP = HeapByteBufferAllocator.getInstance();

  private final InputFile file;
  private SeekableInputStream stream;

  RemoteStream(InputFile file) {
    this.file = file;
  }

  /** As {@link java.io.InputStream#read(byte[], int, int)}. */
  int read(long position, byte[] target, int at, int most) throws IOException {
    return at(position).read(target, at, most);
  }

  void readFully(long position, byte[] target, int at, int count) throws IOException {
    at(position).readFully(target, at, count);
  }

  /** The ranges must be in order, and apart. */
  void fetch(List<ByteRange> ranges, boolean isVectored, FetchedBytes into) throws IOException {
    if (isVectored && ranges.stream().allMatch(range -> range.length() < Integer.MAX_VALUE)) {
      List<CompletableFuture<ByteBuffer>> replies = request(ranges);
      for (int i = 0; i < ranges.size(); i++) {
        try {
          into.add(
              ranges.get(i).start(),
              FutureIO.awaitFuture(replies.get(i), TIMEOUT_SECONDS, TimeUnit.SECONDS));
        } catch (TimeoutException e) {
          throw new IOException("%s did not arrive in time".formatted(ranges.get(i)), e);
        }
      }
      return;
    }
    for (ByteRange range : ranges) {
      for (long from = range.start(); from < range.end(); from += MOST_BYTES_AT_ONCE) {
        into.add(from, readBlock(from, (int) Math.min(MOST_BYTES_AT_ONCE, range.end() - from)));
      }
    }
  }

  /** One vectored read, if the stream has those. */
  List<CompletableFuture<ByteBuffer>> request(List<ByteRange> ranges) throws IOException {
    List<ParquetFileRange> requests =
        ranges.stream()
            .map(range -> new ParquetFileRange(range.start(), (int) range.length()))
            .toList();
    if (!requests.isEmpty() && !startVectored(requests)) {
      for (ParquetFileRange each : requests) {
        each.setDataReadFuture(
            CompletableFuture.completedFuture(readBlock(each.getOffset(), each.getLength())));
      }
    }
    return requests.stream().map(ParquetFileRange::getDataReadFuture).toList();
  }

  private boolean startVectored(List<ParquetFileRange> requests) throws IOException {
    try {
      if (!open().readVectoredAvailable(HEAP)) {
        return false;
      }
      stream.readVectored(requests, HEAP);
      return true;
    } catch (IllegalArgumentException | UnsupportedOperationException refused) {
      return false;
    }
  }

  private ByteBuffer readBlock(long position, int count) throws IOException {
    byte[] block = new byte[count];
    readFully(position, block, 0, count);
    return ByteBuffer.wrap(block);
  }

  private SeekableInputStream at(long position) throws IOException {
    if (open().getPos() != position) {
      stream.seek(position);
    }
    return stream;
  }

  private SeekableInputStream open() throws IOException {
    stream = stream == null ? file.newStream() : stream;
    return stream;
  }

  /** A later read opens the file again. */
  @Override
  public void close() throws IOException {
    try (SeekableInputStream unused = stream) {
      stream = null;
    }
  }
}
