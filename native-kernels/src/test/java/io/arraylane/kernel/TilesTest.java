package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TilesTest {
  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void productsStayWithinTheStatedError(Kernels kernels) {
    Tiles tiles = kernels.tiles();
    assertThat(tiles instanceof ScalarTiles).isEqualTo(kernels == Kernels.SCALAR);
    int width = tiles.width();
    for (int size : new int[] {1, 3, 17, 255, 256, 257, 768, 5_000}) {
      for (int count : new int[] {1, 6, 7}) {
        float[] panel = new float[width * size];
        float[] rows = new float[Tiles.padded(count) * size];
        float[][] lefts = fill(panel, width, size, width);
        float[][] rights = fill(rows, count, size, Tiles.ROWS);
        float[] products = new float[Tiles.padded(count) * width];
        Arrays.fill(products, Float.NaN);
        tiles.multiply(panel, rows, count, size, products);
        for (int at = 0; at < count * width; at++) {
          double exact = 0;
          for (int i = 0; i < size; i++) {
            exact += (double) lefts[at % width][i] * rights[at / width][i];
          }
          assertThat((double) products[at])
              .isCloseTo(exact, within(exact * Tiles.relativeError(size)));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void findsTheRowThatReachesABarInAnyLane(Kernels kernels) {
    Tiles tiles = kernels.tiles();
    int width = tiles.width();
    float[] norms = {1, 1, 2, 1};
    float[] offsets = {0, Float.NaN, 1, Float.POSITIVE_INFINITY};
    for (int lane = 0; lane < width; lane++) {
      float[] products = new float[4 * width];
      float[] slopes = new float[width];
      float[] bars = new float[width];
      Arrays.fill(products, 1);
      Arrays.fill(bars, Float.NaN);
      assertThat(tiles.nextReaching(products, slopes, bars, norms, offsets, 0, 4)).isEqualTo(4);
      slopes[lane] = 3;
      bars[lane] = 8;
      assertThat(tiles.nextReaching(products, slopes, bars, norms, offsets, 0, 4)).isEqualTo(2);
      bars[lane] = Math.nextUp(8f);
      assertThat(tiles.nextReaching(products, slopes, bars, norms, offsets, 0, 4)).isEqualTo(3);
    }
  }

  /** Positive values, whose rounding errors cannot hide behind cancellation. */
  private float[][] fill(float[] target, int count, int size, int group) {
    float[][] vectors = new float[count][size];
    for (int index = 0; index < count; index++) {
      for (int i = 0; i < size; i++) {
        vectors[index][i] = random.nextFloat();
      }
      Tiles.interleave(vectors[index], size, target, index, group);
    }
    return vectors;
  }
}
