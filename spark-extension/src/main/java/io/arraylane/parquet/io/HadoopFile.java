package io.arraylane.parquet.io;

import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.util.functional.FutureIO;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A file that is opened as Iceberg opens it through Hadoop. Spark 4.0 has an older parquet-java,
 * which would ask the store for the status again.
 */
record HadoopFile(FileSystem system, FileStatus status) implements InputFile {
  // A store takes the first of these that it knows.
  private static final String READ_POLICY = "parquet, vector, random, adaptive";

  @Override
  public long getLength() {
    return status.getLen();
  }

  @Override
  public SeekableInputStream newStream() throws IOException {
    return HadoopStreams.wrap(
        FutureIO.awaitFuture(
            system
                .openFile(status.getPath())
                .withFileStatus(status)
                .opt(Options.OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY, READ_POLICY)
                .build()));
  }
}
