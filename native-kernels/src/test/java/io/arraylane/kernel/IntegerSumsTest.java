package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IntegerSumsTest {
  private final IntegerSums simd = Kernels.FASTEST.integers();
  private final IntegerSums scalar = Kernels.SCALAR.integers();

  @Test
  void simdIsExactAroundEachBoundary() {
    assertThat(simd).isNotInstanceOf(ScalarIntegerSums.class);
    Random random = new Random(1);
    byte[] bytes = new byte[40_000];
    random.nextBytes(bytes);
    short[] unsigned = new short[bytes.length];
    short[] wide = new short[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      unsigned[i] = (short) (bytes[i] & 0xFF);
      wide[i] = i < 20_000 ? unsigned[i] : (short) random.nextInt();
    }
    for (int size :
        IntStream.concat(IntStream.range(0, 70), IntStream.of(16_384, 16_385, 39_990)).toArray()) {
      assertThat(simd.dot(bytes, 1, bytes, 6, size))
          .isEqualTo(scalar.dot(bytes, 1, bytes, 6, size));
      assertThat(simd.dot(unsigned, 1, unsigned, 6, size))
          .isEqualTo(scalar.dot(unsigned, 1, unsigned, 6, size));
      assertThat(simd.dot(wide, 1, wide, 1, size)).isEqualTo(scalar.dot(wide, 1, wide, 1, size));
    }
  }

  @Test
  void theLargestUnsignedBytesDoNotOverflow() {
    short[] values = new short[100_000];
    Arrays.fill(values, (short) 255);
    assertThat(simd.dot(values, 0, values, 0, values.length)).isEqualTo(255L * 255 * values.length);
  }
}
