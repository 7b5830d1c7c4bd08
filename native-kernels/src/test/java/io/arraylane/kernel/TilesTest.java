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
    for (int size : new int[] {1, 3, 17, 255, 256, 257, 768, 5_000}) {
      float[][] embeddings = matrix(2 * tiles.width() + 1, size + 1);
      float[][] rows = matrix(2 * Tiles.ROWS + 1, size + 2);
      float[][] products = new float[rows.length][embeddings.length];
      Panels.of(tiles, size, embeddings).multiply(rows, rows.length, products);
      for (int r = 0; r < rows.length; r++) {
        for (int j = 0; j < embeddings.length; j++) {
          double exact = 0;
          double magnitude = 0;
          for (int i = 0; i < size; i++) {
            exact += (double) rows[r][i] * embeddings[j][i];
            magnitude += Math.abs((double) rows[r][i] * embeddings[j][i]);
          }
          assertThat((double) products[r][j])
              .isCloseTo(exact, within(magnitude * Tiles.relativeError(size)));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void findsTheProductThatReachesEitherCutoffInAnyLane(Kernels kernels) {
    Tiles tiles = kernels.tiles();
    int width = tiles.width();
    int[] hits = new int[Tiles.ROWS];
    for (int at = 0; at < 2 * Tiles.ROWS * width; at++) {
      boolean byRow = at % 2 == 0;
      int row = at / 2 / width;
      int lane = at / 2 % width;
      float[] products = new float[Tiles.ROWS * width];
      float[] rowCutoffs = new float[Tiles.ROWS];
      float[] panelCutoffs = new float[width];
      Arrays.fill(rowCutoffs, byRow ? 1 : Float.NaN);
      Arrays.fill(panelCutoffs, byRow ? Float.NaN : 1);
      products[row * width + lane] = Float.NaN;
      assertThat(tiles.findReaching(products, rowCutoffs, panelCutoffs, hits)).isFalse();
      products[row * width + lane] = 1;
      assertThat(tiles.findReaching(products, rowCutoffs, panelCutoffs, hits)).isTrue();
      int[] expected = new int[Tiles.ROWS];
      expected[row] = 1 << lane;
      assertThat(hits).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void findsTheCandidateThatReachesEitherCutoffInAnyLane(Kernels kernels) {
    Tiles tiles = kernels.tiles();
    int width = tiles.width();
    for (int at = 0; at < 2 * Tiles.ROWS * width; at++) {
      int row = at / 2 / width;
      int lane = at / 2 % width;
      Tiles.Terms rows = terms(Tiles.ROWS);
      Tiles.Terms columns = terms(2 * width);
      float[] products = new float[Tiles.ROWS * width];
      products[row * width + lane] = 1000;
      int column = width + lane;
      float value = 1000f * (row + 1) * (column + 1) + row * column - row - column;
      int[] hits = new int[Tiles.ROWS];
      assertThat(tiles.findCandidates(products.clone(), Tiles.ROWS, rows, columns, width, hits))
          .isFalse();
      (at % 2 == 0 ? rows : columns).cutoffs()[at % 2 == 0 ? row : column] = value;
      assertThat(tiles.findCandidates(products, Tiles.ROWS, rows, columns, width, hits)).isTrue();
      assertThat(products[row * width + lane]).isEqualTo(value);
      int[] expected = new int[Tiles.ROWS];
      expected[row] = 1 << lane;
      assertThat(hits).isEqualTo(expected);
    }
  }

  private static Tiles.Terms terms(int count) {
    Tiles.Terms terms =
        new Tiles.Terms(new float[count], new float[count], new float[count], new float[count]);
    for (int at = 0; at < count; at++) {
      terms.scales()[at] = at + 1;
      terms.slacks()[at] = at;
      terms.offsets()[at] = -at;
      terms.cutoffs()[at] = Float.NaN;
    }
    return terms;
  }

  private float[][] matrix(int rows, int size) {
    float[][] matrix = new float[rows][size];
    for (float[] row : matrix) {
      for (int i = 0; i < size; i++) {
        row[i] = random.nextFloat() - 0.3f;
      }
    }
    return matrix;
  }
}
