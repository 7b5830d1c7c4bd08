package io.arraylane.parquet.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.parquet.io.SnappyLiterals;
import io.arraylane.vector.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import org.apache.parquet.io.ParquetDecodingException;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

class ScatteredValuesTest {
  private static final int LEVEL_BYTES = 3001;

  private static Optional<SnappyLiterals> split(byte[] plain) throws IOException {
    byte[] packed = Snappy.compress(plain);
    return SnappyLiterals.of(
        new Bytes(Arrays.copyOf(packed, packed.length + Bytes.PADDING), 0, packed.length),
        plain.length,
        new Buffer());
  }

  private static byte[] page() {
    byte[] plain = new byte[LEVEL_BYTES + 300_000];
    new Random(1).nextBytes(plain);
    for (int i = 5; i < LEVEL_BYTES; i++) {
      plain[i] = plain[i - 5];
    }
    return plain;
  }

  @Test
  void valuesAreReadAcrossSnappysLiterals() throws IOException {
    byte[] plain = page();
    SnappyLiterals parts = split(plain).orElseThrow();
    assertThat(parts.literals()).hasSize(5);
    parts.head().skip(LEVEL_BYTES);
    PageValues values = new ScatteredValues(parts.head(), parts.literals(), 4, new Buffer());
    ByteBuffer read = ByteBuffer.allocate(300_000);
    for (int turn = 0; read.hasRemaining(); turn++) {
      int wanted = Math.min(7001, read.remaining() / 4);
      read.put(values.next(turn % 3 == 0 ? wanted : values.inOnePiece(wanted)));
    }
    assertThat(read.array()).isEqualTo(Arrays.copyOfRange(plain, LEVEL_BYTES, plain.length));
    assertThatThrownBy(() -> values.next(1)).isInstanceOf(ParquetDecodingException.class);
  }

  @Test
  void aPageWithALaterRepeatIsLeftToSnappy() throws IOException {
    byte[] plain = page();
    Arrays.fill(plain, 200_000, 210_000, (byte) 0);
    assertThat(split(plain)).isEmpty();
  }
}
