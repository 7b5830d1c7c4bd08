package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayReader;
import org.apache.parquet.io.ParquetDecodingException;

/** DELTA_BYTE_ARRAY, in which each value shares a prefix with the last. Only FLOAT16 comes so. */
final class PrefixedValues implements PageValues {
  private final ValuesReader reader = new DeltaByteArrayReader();
  private final Buffer output;

  PrefixedValues(Bytes source, int entries, Buffer output) {
    this.output = output;
    try {
      reader.initFromPage(
          entries,
          ByteBufferInputStream.wrap(
              Bytes.view(source.array(), source.position(), source.remaining())));
    } catch (IOException e) {
      throw new ParquetDecodingException("the lengths of a page's values cannot be read", e);
    }
  }

  @Override
  public ByteBuffer next(int count) {
    byte[] plain = output.bytes(count * Short.BYTES + Bytes.PADDING);
    for (int i = 0; i < count; i++) {
      byte[] value = reader.readBytes().getBytesUnsafe();
      if (value.length != Short.BYTES) {
        throw new ParquetDecodingException("a FLOAT16 has %d bytes".formatted(value.length));
      }
      System.arraycopy(value, 0, plain, i * Short.BYTES, Short.BYTES);
    }
    return Bytes.view(plain, 0, count * Short.BYTES);
  }
}
