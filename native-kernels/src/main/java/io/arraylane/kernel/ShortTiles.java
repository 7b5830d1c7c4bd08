package io.arraylane.kernel;

/**
 * Inner products of many embeddings with many, as in {@link Tiles}, but of embeddings that are
 * rounded to 16-bit integers. A register holds twice as many of those as of floats.
 *
 * <p>An embedding is padded with zeros to whole chunks of 32 elements, and stored in ints, here
 * called words. Word w of a chunk holds its elements w and w + 16. A panel interleaves the words of
 * {@link Tiles#width} embeddings: word i of its embedding j is at {@code i * width + j}.
 *
 * <p>Sums are kept in 16 bits too. Each covers one half of each word in a segment of 64 words, and
 * is then widened. It may wrap around on the way, which does no harm if its final value fits.
 * {@link #largestFactor} ensures that: no product exceeds the product of the two norms.
 */
public abstract sealed class ShortTiles permits ScalarShortTiles, SimdShortTiles {
  /** How many rows a tile takes at once. */
  public static final int ROWS = 4;

  /** Every depth is a multiple of this many elements. */
  public static final int CHUNK = 32;

  static final int HALF_CHUNK = CHUNK / 2;

  // Longer segments are a little faster, and need coarser rounding.
  static final int SEGMENT = 128;

  // Rounding 64 elements adds at most 4 to their norm, and 181 squared is under 2^15.
  private static final double LARGEST_NORM = 176.9;

  // Squares below this may have lost terms to underflow.
  private static final double SMALLEST_SQUARE = 1e-24;

  /** The depth that holds an embedding of this size. */
  public static int depth(int size) {
    return (size + CHUNK - 1) / CHUNK * CHUNK;
  }

  /** About how far rounding moves an embedding whose elements are alike, as a share of its norm. */
  public static double typicalError() {
    return 1.1 * Math.sqrt(SEGMENT / 2.0 / 12) / LARGEST_NORM;
  }

  /** Makes these words embedding j of a panel. */
  public static void pack(int[] words, int[] panel, int j, int width) {
    for (int i = 0, at = j; i < words.length; i++, at += width) {
      panel[at] = words[i];
    }
  }

  /** Of a rounded embedding. */
  public static int squaredNorm(int[] words) {
    int square = 0;
    for (int word : words) {
      int low = word << Short.SIZE >> Short.SIZE;
      int high = word >> Short.SIZE;
      square += low * low + high * high;
    }
    return square;
  }

  /** Whether these tiles are quicker than those of floats. */
  public abstract boolean isFaster();

  /** The most that an embedding may be multiplied by. Its squared norm must be a finite float. */
  public final float largestFactor(float[] values, int depth) {
    double square = SMALLEST_SQUARE;
    for (int from = 0; from < depth; from += SEGMENT) {
      square = Math.max(square, largerHalfSquare(values, from, Math.min(depth, from + SEGMENT)));
    }
    return (float) (LARGEST_NORM / Math.sqrt(square));
  }

  /** The squared norm of the first halves of these chunks, or of the second, whichever is more. */
  abstract float largerHalfSquare(float[] values, int from, int to);

  /**
   * Multiplies an embedding by the factor, and rounds it into {@code depth / 2} words.
   *
   * @return the squared norm of what the rounding changed
   */
  public abstract float round(float[] values, int depth, float factor, int[] words);

  /**
   * Sets {@code products[r * width + j]} to the inner product of row r and embedding j, over their
   * first {@code depth} elements. It is exact up to a depth of 32,768.
   *
   * @param sums scratch memory, twice as long as the products
   */
  public abstract void multiply(
      int[] panel, int[][] rows, int depth, short[] sums, float[] products);
}
