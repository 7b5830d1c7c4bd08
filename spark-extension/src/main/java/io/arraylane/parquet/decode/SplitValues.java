package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import java.nio.ByteBuffer;
import org.apache.parquet.io.ParquetDecodingException;

/** BYTE_STREAM_SPLIT: the first bytes of all the values, then their second bytes, and so on. */
final class SplitValues implements PageValues {
  private final Bytes firstBytes;
  private final int total;
  private final int width;
  private final Buffer output;

  SplitValues(Bytes source, int width, Buffer output) {
    if (source.remaining() % width != 0) {
      throw new ParquetDecodingException(
          "%d bytes are not %d equal streams".formatted(source.remaining(), width));
    }
    total = source.remaining() / width;
    firstBytes = source.take(total);
    this.width = width;
    this.output = output;
  }

  @Override
  public ByteBuffer next(int count) {
    byte[] streams = firstBytes.array();
    int from = firstBytes.skip(count);
    byte[] plain = output.bytes(count * width + Bytes.PADDING);
    for (int i = 0; width == Short.BYTES && i < count; i++) {
      plain[2 * i] = streams[from + i];
      plain[2 * i + 1] = streams[from + total + i];
    }
    for (int part = 0; part + Integer.BYTES <= width; part += Integer.BYTES) {
      int first = from + part * total;
      for (int i = 0; i < count; i++) {
        int word =
            (streams[first + i] & 0xFF)
                | (streams[first + total + i] & 0xFF) << 8
                | (streams[first + 2 * total + i] & 0xFF) << 16
                | streams[first + 3 * total + i] << 24;
        Bytes.putInt(plain, i * width + part, word);
      }
    }
    return Bytes.view(plain, 0, count * width);
  }
}
