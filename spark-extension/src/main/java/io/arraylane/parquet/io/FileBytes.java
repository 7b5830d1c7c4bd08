package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** Ranges of a file, verified as its file system verifies them. */
public interface FileBytes extends Closeable {
  /** Each range starts at a multiple of this, and ends at one or at the end of the file. */
  int ALIGNMENT = 4096;

  /** A range that has been asked for. */
  interface Request {
    /** Waits for the bytes. */
    void copyTo(byte[] target, int at) throws IOException;
  }

  static FileBytes open(FileSystem system, FileStatus status) throws IOException {
    return LocalFile.canStandInFor(system)
        ? new LocalFile(system, status)
        : new RemoteFile(system, status);
  }

  long length();

  /** Whether each read may take a round trip, so that reads should be large, and come early. */
  boolean isRemote();

  /**
   * The file may start to read at once, into {@code spare}, which is then in use until the copy.
   */
  Request request(long position, int count, Buffer spare) throws IOException;
}
