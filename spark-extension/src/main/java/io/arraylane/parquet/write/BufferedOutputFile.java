package io.arraylane.parquet.write;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** As parquet-java's own file, whose buffer of 4 KB makes system calls a fifth of a local write. */
record BufferedOutputFile(Path path, Configuration conf) implements OutputFile {
  private static final int BUFFER_BYTES = 256 << 10;

  @Override
  public PositionOutputStream create(long blockBytes) throws IOException {
    return create(blockBytes, false);
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockBytes) throws IOException {
    return create(blockBytes, true);
  }

  private PositionOutputStream create(long blockBytes, boolean overwrites) throws IOException {
    FileSystem system = path.getFileSystem(conf);
    return HadoopStreams.wrap(
        system.create(
            path,
            overwrites,
            BUFFER_BYTES,
            system.getDefaultReplication(path),
            Math.max(system.getDefaultBlockSize(path), blockBytes)));
  }

  @Override
  public boolean supportsBlockSize() {
    return HadoopOutputFile.fromPathUnchecked(path, conf).supportsBlockSize();
  }

  @Override
  public long defaultBlockSize() {
    return HadoopOutputFile.fromPathUnchecked(path, conf).defaultBlockSize();
  }
}
