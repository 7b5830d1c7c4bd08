package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TotalsTest {
  @ParameterizedTest
  @EnumSource(Kernels.class)
  void addsAsJavaDoesAroundEveryLaneBoundary(Kernels kernels) {
    Totals kernel = kernels.totals();
    assertThat(kernel instanceof ScalarTotals).isEqualTo(kernels == Kernels.SCALAR);
    Random random = new Random(1);
    for (int size = 0; size < 40; size++) {
      double[] doubles = random.doubles(size + 5L).toArray();
      doubles[size / 2 + 3] = size % 2 == 0 ? Double.NaN : Double.NEGATIVE_INFINITY;
      float[] floats = new float[doubles.length];
      double[] totals = random.doubles(size).toArray();
      double[] expected = totals.clone();
      for (int i = 0; i < size; i++) {
        floats[i + 1] = random.nextFloat();
        expected[i] = expected[i] + floats[i + 1] + doubles[i + 3];
      }
      kernel.add(floats, 1, totals);
      kernel.add(doubles, 3, totals);
      assertThat(totals).isEqualTo(expected);
    }
  }
}
