package io.arraylane.parquet.io;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.util.HadoopInputFile;

/** Ranges of a file, verified as its file system verifies them. */
public sealed interface FileBytes extends Closeable permits LocalFile, RemoteFile {
  /** A remote file is opened as by Spark's reader. */
  static FileBytes open(Path path, Configuration conf) throws IOException {
    String scheme = path.toUri().getScheme();
    if (scheme == null || scheme.equals("file")) {
      FileSystem system = path.getFileSystem(conf);
      if (LocalFile.canStandInFor(system)) {
        return new LocalFile(system, system.getFileStatus(path));
      }
    }
    return new RemoteFile(HadoopInputFile.fromPath(path, conf));
  }

  /** A remote file is opened as by Iceberg's reader. */
  static FileBytes open(FileSystem system, FileStatus status) throws IOException {
    return LocalFile.canStandInFor(system)
        ? new LocalFile(system, status)
        : new RemoteFile(new HadoopFile(system, status));
  }

  long length();

  /** Each read starts at a multiple of this, and ends at one or at the end of the file. */
  int alignment();

  void readFully(long position, byte[] target, int at, int count) throws IOException;
}
