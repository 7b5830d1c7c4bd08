package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.util.functional.FutureIO;

/** A file of any other Hadoop file system, opened once and read by vectored reads. */
final class RemoteFile implements FileBytes {
  // A store takes the first of these that it knows.
  private static final String READ_POLICY = "parquet, columnar, vector, random";

  final FileStatus status;
  final FSDataInputStream stream;

  RemoteFile(FileSystem system, FileStatus status) throws IOException {
    this.status = status;
    stream =
        FutureIO.awaitFuture(
            system
                .openFile(status.getPath())
                .withFileStatus(status)
                .opt(Options.OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY, READ_POLICY)
                .build());
  }

  @Override
  public long length() {
    return status.getLen();
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Request request(long position, int count, Buffer spare) throws IOException {
    FileRange range = FileRange.createFileRange(position, count);
    // A file system may ask for more buffers, such as one for checksums, and from any thread.
    AtomicReference<byte[]> unused = new AtomicReference<>(spare.bytes(count));
    stream.readVectored(
        List.of(range),
        size -> {
          byte[] array = size == count ? unused.getAndSet(null) : null;
          return array == null
              ? ByteBuffer.allocate(size)
              : ByteBuffer.wrap(array, 0, size).slice();
        });
    return (target, at) -> FutureIO.awaitFuture(range.getData()).get(target, at, count);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
