package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import java.nio.ByteBuffer;
import org.apache.parquet.io.ParquetDecodingException;

/** Values stored as indexes into the column chunk's dictionary. */
final class DictionaryValues implements PageValues {
  // Indexes are used while they are still in the first-level cache.
  private static final int STRIDE = 1024;

  private final Bytes source;
  private final Bytes dictionary;
  private final int width;
  private final Buffer output;
  private final int[] indexes = new int[STRIDE];
  private Runs runs;

  DictionaryValues(Bytes source, Bytes dictionary, int width, Buffer output) {
    this.source = source;
    this.dictionary = dictionary;
    this.width = width;
    this.output = output;
  }

  @Override
  public ByteBuffer next(int count) {
    // A page of NULLs may lack even the bit width.
    if (runs == null && count > 0) {
      runs = new Runs(source, source.readByte());
    }
    byte[] plain = output.bytes(count * width + Bytes.PADDING);
    for (int done = 0; done < count; done += STRIDE) {
      int length = Math.min(STRIDE, count - done);
      runs.read(indexes, length);
      if (width == Integer.BYTES) {
        lookUpInts(length);
        Bytes.view(plain, done * width, length * width).asIntBuffer().put(indexes, 0, length);
      } else {
        lookUp(length, plain, done * width);
      }
    }
    return Bytes.view(plain, 0, count * width);
  }

  /** In place. With a constant width, this is twice as quick as {@link #lookUp}. */
  private void lookUpInts(int length) {
    byte[] entries = dictionary.array();
    int size = dictionary.remaining() / Integer.BYTES;
    for (int i = 0; i < length; i++) {
      indexes[i] = Bytes.getInt(entries, checked(indexes[i], size) * Integer.BYTES);
    }
  }

  private static int checked(int index, int size) {
    if (index < 0 || index >= size) {
      throw new ParquetDecodingException(
          "the index %d is outside a dictionary of %d".formatted(index, size));
    }
    return index;
  }

  private void lookUp(int length, byte[] plain, int at) {
    byte[] entries = dictionary.array();
    int size = dictionary.remaining() / width;
    for (int i = 0; i < length; i++) {
      int index = checked(indexes[i], size);
      if (width < Integer.BYTES) {
        // Of a half, the next value overwrites the excess.
        Bytes.putInt(plain, at + i * width, Bytes.getInt(entries, index * width));
      } else {
        Bytes.putLong(plain, at + i * Long.BYTES, Bytes.getLong(entries, index * Long.BYTES));
      }
    }
  }
}
