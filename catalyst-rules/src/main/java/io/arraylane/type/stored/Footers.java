package io.arraylane.type.stored;

import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;

/** The footers of Parquet files, without their row groups. */
public final class Footers {
  private Footers() {}

  static FileMetaData of(FileStatus file, Configuration conf) throws IOException {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new HadoopParquetConfiguration(conf))
            .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
            .build();
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromStatus(file, conf), options)) {
      return reader.getFileMetaData();
    }
  }

  /** Of some file at or under the pattern. It lists no more than it must. */
  public static Optional<FileMetaData> ofAnyFile(Path pattern, Configuration conf)
      throws IOException {
    FileSystem system = pattern.getFileSystem(conf);
    for (FileStatus root :
        Objects.requireNonNullElse(system.globStatus(pattern), new FileStatus[0])) {
      Optional<FileStatus> file = anyFile(system, root);
      if (file.isPresent()) {
        return Optional.of(of(file.get(), conf));
      }
    }
    return Optional.empty();
  }

  static boolean isData(Path path) {
    return !path.getName().startsWith(".")
        && (!path.getName().startsWith("_") || path.getName().contains("="));
  }

  private static Optional<FileStatus> anyFile(FileSystem system, FileStatus root)
      throws IOException {
    if (root.isFile()) {
      return Optional.of(root).filter(file -> file.getLen() > 0);
    }
    for (RemoteIterator<FileStatus> entries = system.listStatusIterator(root.getPath());
        entries.hasNext(); ) {
      FileStatus entry = entries.next();
      Optional<FileStatus> found =
          isData(entry.getPath()) ? anyFile(system, entry) : Optional.empty();
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }
}
