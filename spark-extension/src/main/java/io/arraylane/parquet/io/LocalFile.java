package io.arraylane.parquet.io;

import static io.arraylane.parquet.io.ChunkChecksums.CHUNK_BYTES;

import io.arraylane.vector.Buffer;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Reads a local file and checks it against Hadoop's {@code .crc} file, several times faster than
 * Hadoop's stream, which moves 16 KB at a time through three buffers. It only ever vouches for good
 * bytes: on any doubt it asks Hadoop, which raises its own error.
 */
final class LocalFile implements FileBytes {
  // The JDK reads through a direct buffer of this size, which it keeps for the thread. A piece is
  // read, copied and checked while it stays in the second-level cache. From 128 KB on, glibc may
  // put that buffer 16 bytes into a page, where Zen 3 copies five times more slowly.
  private static final int PIECE = 120 << 10;

  // A checksum file is these four bytes, the size of a chunk, and the CRC-32 of each chunk.
  private static final int MAGIC = 'c' << 24 | 'r' << 16 | 'c' << 8;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private final FileSystem system;
  private final FileStatus status;
  private final File dataFile;
  private final File sumsFile;
  private final FileSystem.Statistics statistics;
  private final Buffer sumBuffer = new Buffer();

  private FileChannel data;
  private FileChannel sums;
  private FSDataInputStream hadoops;

  @SuppressWarnings("deprecation") // Spark's input metrics add up these statistics.
  LocalFile(FileSystem system, FileStatus status) {
    this.system = system;
    this.status = status;
    Path path = status.getPath();
    LocalFileSystem local = (LocalFileSystem) system;
    dataFile = local.pathToFile(path);
    sumsFile = local.pathToFile(local.getChecksumFile(path));
    statistics = FileSystem.getStatistics("file", RawLocalFileSystem.class);
  }

  /** True for Hadoop's local file system, and for subclasses that read as it does, as Hive's. */
  static boolean canStandInFor(FileSystem system) {
    try {
      return system instanceof LocalFileSystem local
          && local.getRawFileSystem().getClass() == RawLocalFileSystem.class
          && local.getClass().getMethod("open", Path.class, int.class).getDeclaringClass()
              == ChecksumFileSystem.class;
    } catch (NoSuchMethodException e) {
      return false;
    }
  }

  @Override
  public long length() {
    return status.getLen();
  }

  @Override
  public int alignment() {
    return CHUNK_BYTES;
  }

  @Override
  public void readFully(long position, byte[] target, int at, int count) throws IOException {
    if (hadoops == null && read(position, target, at, count)) {
      return;
    }
    hadoops = hadoops == null ? system.open(status.getPath()) : hadoops;
    hadoops.seek(position);
    hadoops.readFully(target, at, count);
  }

  /** False if the range could not be read and verified. */
  private boolean read(long position, byte[] target, int at, int count) {
    try {
      if (data == null) {
        open();
      }
      ByteBuffer expected = sums == null ? null : readSums(position, count);
      for (int done = 0; done < count; done += PIECE) {
        int length = Math.min(PIECE, count - done);
        readFully(data, position + done, ByteBuffer.wrap(target, at + done, length));
        if (expected != null && !ChunkChecksums.match(target, at + done, length, expected)) {
          return false;
        }
      }
      statistics.incrementBytesRead(count);
      return true;
    } catch (IOException doubt) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    try (FileChannel unused = sums;
        FSDataInputStream unusedToo = hadoops) {
      if (data != null) {
        data.close();
      }
    }
  }

  private void open() throws IOException {
    data = FileChannel.open(dataFile.toPath());
    if (sumsFile.exists()) {
      sums = FileChannel.open(sumsFile.toPath());
      ByteBuffer header = readFully(sums, 0, ByteBuffer.allocate(HEADER_BYTES));
      if (header.getInt(0) != MAGIC || header.getInt(Integer.BYTES) != CHUNK_BYTES) {
        throw new IOException("Unusual checksums");
      }
    }
  }

  private ByteBuffer readSums(long position, int count) throws IOException {
    int length = Math.toIntExact(((long) count + CHUNK_BYTES - 1) / CHUNK_BYTES * Integer.BYTES);
    return readFully(
            sums,
            HEADER_BYTES + position / CHUNK_BYTES * Integer.BYTES,
            ByteBuffer.wrap(sumBuffer.bytes(length), 0, length))
        .flip();
  }

  private static ByteBuffer readFully(FileChannel channel, long position, ByteBuffer target)
      throws IOException {
    long origin = position - target.position();
    while (target.hasRemaining()) {
      if (channel.read(target, origin + target.position()) < 0) {
        throw new EOFException();
      }
    }
    return target;
  }
}
