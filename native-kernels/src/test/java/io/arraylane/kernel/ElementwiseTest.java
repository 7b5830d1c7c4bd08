package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElementwiseTest {
  private static final double[] ODDITIES = {
    Double.NaN, Double.POSITIVE_INFINITY, -0.0, 0, 3e38, 1e-44
  };

  private final Elementwise simd = Kernels.FASTEST.elementwise();
  private final Elementwise scalar = Kernels.SCALAR.elementwise();
  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource
  void simdGivesTheScalarBitsAroundEveryLaneBoundary(Elementwise.Operator operator) {
    assertThat(simd).isNotInstanceOf(ScalarElementwise.class);
    for (int size = 1; size <= 70; size++) {
      double[] doubles =
          random
              .doubles(size + 3L, -9, 9)
              .map(x -> x > 7 ? ODDITIES[random.nextInt(ODDITIES.length)] : x)
              .toArray();
      float[] floats = new float[doubles.length];
      for (int i = 0; i < floats.length; i++) {
        floats[i] = (float) doubles[i];
      }
      for (int steps = 1; steps <= 3; steps++) {
        float[][] narrow = new float[2][size];
        double[][] wide = new double[2][size];
        for (int side = 0; side < 2; side++) {
          Elementwise kernels = side == 0 ? simd : scalar;
          kernels.apply(operator, floats, 1, steps & 1, floats, 3, steps >> 1, narrow[side], size);
          kernels.apply(operator, doubles, 1, steps & 1, doubles, 3, steps >> 1, wide[side], size);
        }
        assertThat(Arrays.toString(narrow[0])).isEqualTo(Arrays.toString(narrow[1]));
        assertThat(Arrays.toString(wide[0])).isEqualTo(Arrays.toString(wide[1]));
      }
    }
  }

  @Test
  void findsAnExtremeInAnyPlace() {
    for (int size = 1; size <= 70; size++) {
      for (int at = 1; at <= size; at++) {
        float[] floats = new float[size + 2];
        double[] doubles = new double[size + 2];
        floats[0] = floats[size + 1] = 9;
        doubles[0] = doubles[size + 1] = -9;
        floats[at] = 1;
        doubles[at] = -1;
        assertThat(simd.extreme(true, floats, 1, size)).isEqualTo(1);
        assertThat(simd.extreme(false, doubles, 1, size)).isEqualTo(-1);
      }
    }
  }
}
