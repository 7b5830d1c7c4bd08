package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HalvesTest {
  @Test
  void everyFloat16HasItsValueAndRoundsToItself() {
    for (int bits = 0; bits < 0x7C00; bits++) {
      double value =
          bits < 1024 ? bits * 0x1p-24 : Math.scalb(1024.0 + bits % 1024, bits / 1024 - 25);
      assertThat((double) Halves.fromFloat16((short) bits)).isEqualTo(value);
      assertThat((double) Halves.fromFloat16((short) (bits | 0x8000))).isEqualTo(-value);
      assertThat(Halves.toFloat16(value)).isEqualTo((short) bits);
      assertThat(Halves.toBfloat16(Halves.fromBfloat16((short) bits))).isEqualTo((short) bits);
    }
    assertThat(Halves.fromFloat16((short) 0xFC00)).isEqualTo(Float.NEGATIVE_INFINITY);
    assertThat(Halves.fromFloat16((short) 0x7C01)).isNaN();
  }
}
