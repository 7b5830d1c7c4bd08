package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ShortTilesTest {
  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void productsOfRoundedEmbeddingsAreExact(Kernels kernels) {
    ShortTiles tiles = kernels.shortTiles();
    assertThat(tiles.isFaster()).isEqualTo(kernels == Kernels.FASTEST);
    int width = kernels.tiles().width();
    for (int size : new int[] {1, 17, 32, 33, 127, 128, 129, 384, 1000}) {
      for (int kind = 0; kind < 5; kind++) {
        int depth = ShortTiles.depth(size);
        long[][] integers = new long[width][];
        int[][] words = new int[width][depth / 2];
        int[] panel = new int[depth / 2 * width];
        for (int j = 0; j < width; j++) {
          integers[j] = round(tiles, embedding(kind, size, j), words[j]);
          for (int i = 0; i < depth / 2; i++) {
            panel[i * width + j] = words[j][i];
          }
        }
        float[] products = new float[ShortTiles.ROWS * width];
        for (int prefix : new int[] {depth, ShortTiles.depth(size / 2 + 1)}) {
          tiles.multiply(panel, words, prefix, new short[2 * products.length], products);
          for (int at = 0; at < products.length; at++) {
            long exact = 0;
            for (int i = 0; i < prefix; i++) {
              exact += integers[at / width][i] * integers[at % width][i];
            }
            assertThat(products[at]).as("size %d, kind %d", size, kind).isEqualTo((float) exact);
          }
        }
      }
    }
  }

  /** Equal and opposite embeddings take the sums to the ends of their range. */
  private float[] embedding(int kind, int size, int index) {
    float[] values = new float[ShortTiles.depth(size)];
    for (int i = 0; i < size; i++) {
      values[i] =
          switch (kind) {
            case 0 -> (float) random.nextGaussian();
            case 1 -> index % 2 == 0 ? 1e13f : -1e13f;
            case 2 -> i == size / 2 ? 1 - index : 0;
            case 3 -> 1e-30f * random.nextFloat();
            default -> i < 60 ? 1e-9f : 0;
          };
    }
    return values;
  }

  /** Rounds by the kernel, and returns what plain arithmetic gives. */
  private static long[] round(ShortTiles tiles, float[] values, int[] words) {
    float factor = tiles.largestFactor(values, values.length);
    long[] integers = new long[values.length];
    double error = 0;
    for (int i = 0; i < values.length; i++) {
      float scaled = values[i] * factor;
      integers[i] = (long) Math.rint(scaled);
      error += Math.pow(scaled - (double) integers[i], 2);
    }
    assertThat((double) tiles.round(values, values.length, factor, words))
        .isCloseTo(error, withinPercentage(0.01));
    return integers;
  }
}
