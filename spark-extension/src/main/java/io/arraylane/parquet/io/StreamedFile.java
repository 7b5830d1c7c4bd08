package io.arraylane.parquet.io;

import io.arraylane.shim.IcebergSplit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.ParquetFileRange;
import org.apache.parquet.io.SeekableInputStream;

/** A file that Iceberg opens without Hadoop, as with its {@code S3FileIO}. */
public record StreamedFile(IcebergSplit split) implements InputFile {
  @Override
  public long getLength() {
    return split.fileBytes();
  }

  @Override
  public SeekableInputStream newStream() {
    IcebergSplit.Stream stream = split.open();
    return new DelegatingSeekableInputStream(stream.bytes()) {
      @Override
      public long getPos() {
        return stream.position();
      }

      @Override
      public void seek(long position) {
        stream.seek(position);
      }

      @Override
      public boolean readVectoredAvailable(ByteBufferAllocator allocator) {
        return stream.readsRanges();
      }

      @Override
      public void readVectored(List<ParquetFileRange> ranges, ByteBufferAllocator allocator)
          throws IOException {
        for (ParquetFileRange range : ranges) {
          byte[] bytes = new byte[range.getLength()];
          stream.readRange(range.getOffset(), bytes);
          range.setDataReadFuture(CompletableFuture.completedFuture(ByteBuffer.wrap(bytes)));
        }
      }
    };
  }
}
