package io.arraylane.kernel;

import java.util.Arrays;

/**
 * Inner products of many vectors with many, as a matrix multiplication computes them. Both sides
 * are interleaved, so that a tile reads memory in order. A panel holds {@link #width} vectors, and
 * element i of its vector j is at {@code i * width + j}. The rows that meet it lie likewise in
 * groups of {@link #ROWS}.
 */
public abstract sealed class Tiles permits ScalarTiles, SimdTiles {
  /** How many rows a tile takes at once. Arrays have room for a multiple of this. */
  public static final int ROWS = 6;

  // This many elements of a panel stay in the first-level cache while the rows pass.
  private static final int DEPTH = 256;

  /** The most by which a product is off, as a share of the sum of its terms' magnitudes. */
  public static double relativeError(int size) {
    int roundings = Math.min(size, DEPTH) + size / DEPTH + 2;
    return 1.01 * roundings * 0x1p-24;
  }

  /** {@code count}, rounded up to whole groups of rows. */
  public static int padded(int count) {
    return (count + ROWS - 1) / ROWS * ROWS;
  }

  /** Stores a vector as number {@code index} of those that lie in groups of {@code group}. */
  public static void interleave(float[] vector, int size, float[] target, int index, int group) {
    int start = index / group * group * size + index % group;
    for (int i = 0, at = start; i < size; i++, at += group) {
      target[at] = vector[i];
    }
  }

  /** Whether a product, raised by its margin, reaches a bar. Nothing reaches NaN. */
  public static boolean reaches(float product, float slope, float norm, float offset, float bar) {
    return product + (slope * norm + offset) >= bar;
  }

  public abstract int width();

  /** Sets {@code products[r * width + j]} to the inner product of row r and vector j. */
  public final void multiply(float[] panel, float[] rows, int count, int size, float[] products) {
    int width = width();
    Arrays.fill(products, 0, padded(count) * width, 0);
    for (int from = 0; from < size; from += DEPTH) {
      int to = Math.min(size, from + DEPTH);
      for (int row = 0; row < count; row += ROWS) {
        addTile(panel, rows, row * size, from, to, products, row * width);
      }
    }
  }

  /**
   * The first row from {@code from} that {@link #reaches} the bar of some vector, or {@code count}.
   * Slopes and bars belong to the panel's vectors, norms and offsets to the rows.
   */
  public abstract int nextReaching(
      float[] products,
      float[] slopes,
      float[] bars,
      float[] norms,
      float[] offsets,
      int from,
      int count);

  /** Adds the terms {@code [from, to)} for the group of rows that begins at {@code start}. */
  abstract void addTile(
      float[] panel, float[] rows, int start, int from, int to, float[] out, int at);
}
