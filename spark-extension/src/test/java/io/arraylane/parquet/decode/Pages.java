package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.parquet.bytes.BytesInput;

/** Encoded bytes as the reader holds them. */
final class Pages {
  private static final int OFFSET = 3;

  private Pages() {}

  /** At an odd offset, and between set bits that a decoder must not take for its own. */
  static Bytes of(byte[] encoded) {
    byte[] array = new byte[OFFSET + encoded.length + Bytes.PADDING];
    Arrays.fill(array, (byte) -1);
    System.arraycopy(encoded, 0, array, OFFSET, encoded.length);
    return new Bytes(array, OFFSET, encoded.length);
  }

  static Bytes of(BytesInput encoded) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    encoded.writeAllTo(bytes);
    return of(bytes.toByteArray());
  }

  static Bytes ofHex(String hex) {
    return of(HexFormat.ofDelimiter(" ").parseHex(hex));
  }
}
