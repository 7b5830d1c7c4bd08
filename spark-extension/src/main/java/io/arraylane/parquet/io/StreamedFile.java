package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import org.apache.hadoop.io.IOUtils;

/** A file that another library has opened, as a stream that can seek. */
public record StreamedFile(InputStream stream, LongConsumer seek, long length)
    implements FileBytes {
  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Request request(long position, int count, Buffer spare) {
    return (target, at) -> {
      seek.accept(position);
      IOUtils.readFully(stream, target, at, count);
    };
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
