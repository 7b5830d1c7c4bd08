package io.arraylane.vectorindex.format;

import io.arraylane.function.ArraylaneFunction.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;

/** The index folder of a Parquet or Delta table. */
public final class HadoopFolder implements IndexFolder {
  private static final long serialVersionUID = 1L;

  private final URI table;
  // Every task gets a copy. A map is many times as quick to serialize as a Configuration.
  private final HashMap<String, String> settings = new HashMap<>();
  private transient Configuration conf;

  public HadoopFolder(Path table, Configuration conf) {
    this.table = table.toUri();
    this.conf = conf;
    conf.forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
  }

  private synchronized Configuration conf() {
    if (conf == null) {
      conf = new Configuration(false);
      settings.forEach(conf::set);
    }
    return conf;
  }

  private Path folder() {
    return new Path(new Path(table), NAME);
  }

  /** Our files have checksums of their own, so they need no hidden files beside them. */
  private FileSystem system() throws IOException {
    FileSystem system = folder().getFileSystem(conf());
    return system instanceof LocalFileSystem local ? local.getRaw() : system;
  }

  @Override
  public Map<String, Long> list() throws IOException {
    try {
      return Arrays.stream(system().listStatus(folder()))
          .collect(Collectors.toMap(file -> file.getPath().getName(), FileStatus::getLen));
    } catch (FileNotFoundException none) {
      return Map.of();
    }
  }

  @Override
  public OutputStream create(String name) throws IOException {
    // Names are unique. To forbid overwriting would only cost an object store another request.
    return system().create(new Path(folder(), name), true);
  }

  @Override
  public Input open(String name, long length) throws IOException {
    FSDataInputStream stream =
        org.apache.hadoop.util.functional.FutureIO.awaitFuture(
            system()
                .openFile(new Path(folder(), name))
                .opt("fs.option.openfile.read.policy", "random")
                .opt("fs.s3a.readahead.range", "0")
                .opt("fs.option.openfile.length", Long.toString(length))
                .build());
    return new Input() {
      @Override
      public void readFully(long position, byte[] target) throws IOException {
        stream.readFully(position, target);
      }

      @Override
      public void close() throws IOException {
        stream.close();
      }
    };
  }

  @Override
  public void delete(String name) throws IOException {
    Path file = new Path(folder(), name);
    if (!system().delete(file, false) && system().exists(file)) {
      throw new IOException("Cannot delete " + file);
    }
  }

  @Override
  public void prepare(Optional<String> dataFile) throws IOException {
    FileSystem system = system();
    if (system.exists(folder()) || dataFile.isEmpty()) {
      return;
    }
    FsPermission own = system.getFileStatus(new Path(table)).getPermission();
    Path data = new Path(dataFile.get());
    FsPermission readers = data.getFileSystem(conf()).getFileStatus(data).getPermission();
    FileSystem.mkdirs(
        system,
        folder(),
        new FsPermission(
            FsAction.ALL,
            readers.getGroupAction().implies(FsAction.READ) ? own.getGroupAction() : FsAction.NONE,
            readers.getOtherAction().implies(FsAction.READ)
                ? own.getOtherAction()
                : FsAction.NONE));
  }

  @Override
  public void tidy() throws IOException {
    if (list().isEmpty()) {
      system().delete(folder(), false);
    }
  }

  @Override
  public String toString() {
    return folder().toString();
  }
}
