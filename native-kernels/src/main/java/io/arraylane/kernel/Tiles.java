package io.arraylane.kernel;

/**
 * Inner products of many embeddings with many, as a matrix multiplication computes them. A tile is
 * the products of {@link #ROWS} plain arrays with one panel. A panel holds {@link #width}
 * embeddings, interleaved: element i of its embedding j is at {@code i * width + j}.
 */
public abstract sealed class Tiles permits ScalarTiles, SimdTiles {
  /** How many rows a tile takes at once. */
  public static final int ROWS = 6;

  /** What {@link #findCandidates} needs of the rows of a tile, or of the embeddings in panels. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Terms(float[] scales, float[] slacks, float[] offsets, float[] cutoffs) {}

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
   * Sets bit j of {@code hits[r]} where that product is at least {@code rowCutoffs[r]} or at least
   * {@code panelCutoffs[j]}. NaN reaches nothing, and nothing reaches NaN.
   *
   * @return whether any bit is set
   */
  public abstract boolean findReaching(
      float[] products, float[] rowCutoffs, float[] panelCutoffs, int[] hits);

  /**
   * Turns each product p of a row a and an embedding b into {@code p * scale(a) * scale(b) +
   * slack(a) * slack(b) + offset(a) + offset(b)}. Sets bit j of {@code hits[r]} where that is at
   * least the cutoff of either. NaN reaches nothing, and nothing reaches NaN.
   *
   * @param first where the panel's embeddings start in {@code columns}
   * @return whether any bit is set
   */
  public abstract boolean findCandidates(
      float[] products, int rowCount, Terms rows, Terms columns, int first, int[] hits);
}
