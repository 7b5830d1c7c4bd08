package io.arraylane.parquet.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.vector.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.io.ParquetDecodingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the encoder of Parquet itself, and against corrupt bytes. */
class DeltaValuesTest {
  private final Random random = new Random(1);

  static IntStream bitWidths() {
    return IntStream.rangeClosed(1, Long.SIZE);
  }

  @ParameterizedTest
  @MethodSource("bitWidths")
  void readsDifferencesOfEveryWidth(int bits) throws IOException {
    check(random.longs(300).map(value -> value >> (Long.SIZE - bits)).toArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 32, 33, 34, 128, 129, 130})
  void readsPagesThatEndAroundABlock(int count) throws IOException {
    check(LongStream.range(0, count).map(i -> 5 - 3 * i).toArray());
    check(random.longs(count).toArray());
  }

  @Test
  void differencesMayOverflow() throws IOException {
    check(new long[] {Long.MAX_VALUE, Long.MIN_VALUE, 0, Integer.MIN_VALUE, Integer.MAX_VALUE, -1});
  }

  @Test
  void aPageOfOnlyNullsNeedsNoHeader() {
    assertThat(new DeltaValues(Pages.ofHex(""), 4, new Buffer()).next(0).remaining()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "08 00 02 00, a block of 8 values has 0 miniblocks",
    "0c 01 02 00, a block of 12 values has 1 miniblocks",
    "08 01 01 00, fewer values than levels",
    "08 01 02 00 00 41, a bit width is 65",
    "08 01 02 00 00 10 00, 2 bytes are needed where 1 are left"
  })
  void corruptPagesAreRefused(String hex, String message) {
    assertThatThrownBy(() -> new DeltaValues(Pages.ofHex(hex), 8, new Buffer()).next(2))
        .isInstanceOf(ParquetDecodingException.class)
        .hasMessageContaining(message);
  }

  /** As INT64, and cut to INT32. */
  private void check(long[] values) throws IOException {
    HeapByteBufferAllocator heap = new HeapByteBufferAllocator();
    ValuesWriter longs = new DeltaBinaryPackingValuesWriterForLong(128, 4, 64, 1 << 16, heap);
    ValuesWriter ints = new DeltaBinaryPackingValuesWriterForInteger(128, 4, 64, 1 << 16, heap);
    for (long value : values) {
      longs.writeLong(value);
      ints.writeInteger((int) value);
    }
    assertThat(decode(longs, Long.BYTES, values.length)).isEqualTo(values);
    assertThat(decode(ints, Integer.BYTES, values.length))
        .isEqualTo(Arrays.stream(values).map(value -> (int) value).toArray());
  }

  private long[] decode(ValuesWriter written, int width, int count) throws IOException {
    DeltaValues decoder = new DeltaValues(Pages.of(written.getBytes()), width, new Buffer());
    long[] values = new long[count];
    for (int at = 0; at < count; ) {
      ByteBuffer piece = decoder.next(Math.min(random.nextInt(50), count - at));
      while (piece.hasRemaining()) {
        values[at++] = width == Long.BYTES ? piece.getLong() : piece.getInt();
      }
    }
    return values;
  }
}
