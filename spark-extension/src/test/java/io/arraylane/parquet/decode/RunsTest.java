package io.arraylane.parquet.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.ParquetDecodingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the encoder of Parquet itself, and against odd and corrupt bytes. */
class RunsTest {
  private static final int COUNT = 3_000;

  private final Random random = new Random(1);

  static IntStream widths() {
    return IntStream.rangeClosed(1, Integer.SIZE);
  }

  @ParameterizedTest
  @MethodSource("widths")
  void readsInPiecesOfAnyLength(int width) throws IOException {
    int[] values = values(width);
    Runs runs = encoded(values, width);
    for (int at = 0; at < COUNT; ) {
      assertThat(runs.next()).isEqualTo(values[at++]);
      int[] piece = new int[Math.min(random.nextInt(100), COUNT - at)];
      runs.read(piece, piece.length);
      assertThat(piece).isEqualTo(Arrays.copyOfRange(values, at, at + piece.length));
      at += piece.length;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void skipsToTheFirstOtherValueOrTheLimit(int width) throws IOException {
    int[] values = values(width);
    Runs runs = encoded(values, width);
    for (int at = 0; at < COUNT; ) {
      int value = random.nextInt(4) == 0 ? random.nextInt(1 << width) : values[at];
      int limit = Math.min(random.nextInt(150), COUNT - at);
      int equal = (int) Arrays.stream(values, at, at + limit).takeWhile(v -> v == value).count();
      assertThat(runs.skipWhile(value, limit)).isEqualTo(equal);
      at += equal;
    }
  }

  @Test
  void findsZerosUntilThereIsNoRoomOrEnough() throws IOException {
    int[] values = values(1);
    Runs runs = encoded(values, 1);
    for (int at = 0; at < COUNT; ) {
      int start = at;
      int limit = Math.min(random.nextInt(200), COUNT - at);
      int enough = random.nextInt(250);
      int room = random.nextInt(40);
      int[] zeros = IntStream.range(0, limit).filter(i -> values[start + i] == 0).toArray();
      int[] taken = Arrays.stream(zeros).filter(i -> i < enough).limit(room).toArray();
      int[] positions = new int[2 + room];

      int passed = runs.findZeros(positions, 2, positions.length, limit, enough);

      assertThat(passed).isEqualTo(taken.length < zeros.length ? zeros[taken.length] : limit);
      assertThat(Arrays.copyOfRange(positions, 2, runs.zerosEnd())).isEqualTo(taken);
      at += passed;
    }
  }

  @Test
  void withoutBitsEveryValueIsZero() {
    int[] values = {7, 7, 7};
    new Runs(Pages.ofHex(""), 0).read(values, 3);
    assertThat(values).containsExactly(0, 0, 0);
  }

  @Test
  void theLastPackedRunMayLackItsPadding() {
    // One group of eight 4-bit values is announced, and two are there.
    Runs runs = new Runs(Pages.ofHex("03 21"), 4);
    assertThat(new int[] {runs.next(), runs.next()}).containsExactly(1, 2);
    assertThatThrownBy(runs::next).isInstanceOf(ParquetDecodingException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "02 04, 2, 4 does not fit 2 bits",
    "02, 9, 2 bytes are needed where 0 are left",
    "00 00, 1, 1 bytes are needed where 0 are left",
    "80 80 80 80 80 80 80 80 80 80, 1, longer than 64 bits",
    "02 00, 33, a bit width is 33"
  })
  void corruptRunsAreRefused(String hex, int width, String message) {
    assertThatThrownBy(() -> new Runs(Pages.ofHex(hex), width).next())
        .isInstanceOf(ParquetDecodingException.class)
        .hasMessageContaining(message);
  }

  /** Stretches of one value and of noise, which the encoder repeats and packs. */
  private int[] values(int width) {
    int[] values = new int[COUNT];
    for (int at = 0; at < COUNT; ) {
      boolean repeats = random.nextBoolean();
      int end = Math.min(COUNT, at + 1 + random.nextInt(130));
      for (int first = at; at < end; at++) {
        values[at] =
            repeats && at > first ? values[first] : random.nextInt() >>> (Integer.SIZE - width);
      }
    }
    return values;
  }

  private static Runs encoded(int[] values, int width) throws IOException {
    try (RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 1 << 16, new HeapByteBufferAllocator())) {
      for (int value : values) {
        encoder.writeInt(value);
      }
      return new Runs(Pages.of(encoder.toBytes()), width);
    }
  }
}
