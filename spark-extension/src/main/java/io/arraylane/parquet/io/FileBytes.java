package io.arraylane.parquet.io;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Ranges of a file on any Hadoop file system, verified as that file system verifies them. */
public final class FileBytes implements Closeable {
  /** Each range starts at a multiple of this, and ends at one or at the end of the file. */
  static final int ALIGNMENT = 4096;

  private static final int LEAST_LOCAL_READ = 64 << 10;
  // An object store may take a round trip for each read.
  private static final int LEAST_REMOTE_READ = 8 << 20;

  private final FileSystem system;
  private final Path path;
  private final long length;
  private final boolean isLocal;

  private LocalFile local;
  private FSDataInputStream stream;

  /** Opens nothing until the first read. */
  public FileBytes(FileSystem system, Path path, long length) {
    this.system = system;
    this.path = path;
    this.length = length;
    isLocal = LocalFile.canStandInFor(system);
  }

  public long length() {
    return length;
  }

  int leastRead() {
    return isLocal ? LEAST_LOCAL_READ : LEAST_REMOTE_READ;
  }

  void read(long position, byte[] target, int at, int count) throws IOException {
    if (isLocal && stream == null) {
      if (local == null) {
        local = new LocalFile(system, path);
      }
      if (local.read(position, target, at, count)) {
        return;
      }
    }
    if (stream == null) {
      stream = system.open(path);
    }
    // Not a positioned read: an object store serves consecutive reads from one request.
    stream.seek(position);
    stream.readFully(target, at, count);
  }

  @Override
  public void close() throws IOException {
    try (FSDataInputStream unused = stream) {
      if (local != null) {
        local.close();
      }
    }
  }
}
