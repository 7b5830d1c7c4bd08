package io.arraylane.parquet.io;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * A file system that holds only the files which we have open. A format's reader takes nothing but a
 * path, and through one of these it shares our stream and what we have fetched.
 */
public final class LentFiles extends FileSystem {
  private static final String SCHEME = "arraylane-lent";
  private static final URI ROOT = URI.create(SCHEME + ":///");
  private static final Map<Path, SharedFile> OPEN = new ConcurrentHashMap<>();
  private static final AtomicLong LOANS = new AtomicLong();

  /** The file's path for as long as the loan is open. */
  public record Loan(Path path) implements Closeable {
    @Override
    public void close() {
      OPEN.remove(path);
    }
  }

  /** Lets a reader with this configuration open what is lent. */
  public static void register(Configuration conf) {
    conf.set("fs.%s.impl".formatted(SCHEME), LentFiles.class.getName());
    // Hadoop's cache would outlive a session's class loader.
    conf.setBoolean("fs.%s.impl.disable.cache".formatted(SCHEME), true);
  }

  public static Loan lend(SharedFile file, String name) {
    Path path = new Path(SCHEME, null, "/%d/%s".formatted(LOANS.incrementAndGet(), name));
    OPEN.put(path, file);
    return new Loan(path);
  }

  private static SharedFile at(Path path) throws FileNotFoundException {
    SharedFile file = OPEN.get(path);
    if (file == null) {
      throw new FileNotFoundException(path.toString());
    }
    return file;
  }

  @Override
  public URI getUri() {
    return ROOT;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return at(path).newHadoopStream();
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return new FileStatus(at(path).getLength(), false, 1, 1, 0, path);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return new FileStatus[] {getFileStatus(path)};
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(ROOT);
  }

  @Override
  public void setWorkingDirectory(Path path) {
    throw readOnly();
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress) {
    throw readOnly();
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
    throw readOnly();
  }

  @Override
  public boolean rename(Path from, Path to) {
    throw readOnly();
  }

  @Override
  public boolean delete(Path path, boolean recursive) {
    throw readOnly();
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) {
    throw readOnly();
  }

  private static RuntimeException readOnly() {
    return new UnsupportedOperationException("A lent file can only be read");
  }
}
