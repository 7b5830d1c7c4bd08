package io.arraylane.kernel;

/**
 * Inner products of many embeddings with many, as a matrix multiplication computes them. A tile is
 * the products of {@link #ROWS} plain arrays with one panel. A panel holds {@link #width}
 * embeddings, interleaved: element i of its embedding j is at {@code i * width + j}.
 */
public abstract sealed class Tiles permits ScalarTiles, SimdTiles {
  /** How many rows a tile takes at once. */
  public static final int ROWS = 6;

  /** The most by which a product is off, as a share of the sum of its terms' magnitudes. */
  public static double relativeError(int depth) {
    return 1.01 * (depth + 2) * 0x1p-24;
  }

  /** At most 32, so that an int has a bit for each embedding of a panel. */
  public abstract int width();

  /**
   * Sets {@code products[r * width + j]} to the inner product of row r and embedding j, over their
   * first {@code depth} elements.
   */
  public abstract void multiply(float[] panel, float[][] rows, int depth, float[] products);

  /**
   * Sets bit j of {@code hits[r]} where that product is at least {@code rowBars[r]} or at least
   * {@code panelBars[j]}. NaN reaches nothing, and nothing reaches NaN.
   *
   * @return whether any bit is set
   */
  public abstract boolean findReaching(
      float[] products, float[] rowBars, float[] panelBars, int[] hits);
}
