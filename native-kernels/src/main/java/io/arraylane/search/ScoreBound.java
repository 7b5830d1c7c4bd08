package io.arraylane.search;

import io.arraylane.function.metric.Bound;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.FlatVector;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Turns vectors into floats whose inner product bounds their score, with a proven margin.
 *
 * <p>The closeness of two vectors a and b is {@code a.b}, their cosine, or {@code a.b - (|a|^2 +
 * |b|^2) / 2}, which is minus half their squared distance. Their merit is the closeness, negated if
 * the farthest are wanted. For left a and right b, the merit of the user's own score is at most
 *
 * <pre>product + slope(a) * norm(b) + offset(a) + offset(b)</pre>
 *
 * <p>Why: let t, s and n be the relative errors of the tile, the user's sum and a squared norm, and
 * u = 2^-24 that of one rounding. By Cauchy and Schwarz, a sum's terms add up to at most {@code
 * |a||b|} in magnitude. So the two inner products differ by at most {@code (t + s + 8u)|a||b|}, and
 * the cosines by {@code t + n + 2s + 8u}. A squared distance is at most {@code 2(|a|^2 + |b|^2)},
 * so those merits differ by {@code (t/2 + n/2 + s + 8u)(|a|^2 + |b|^2)}. The margin, {@code 2(t + s
 * + n)}, exceeds each factor, because n is over 160u. Underflow is covered by counting every norm
 * as at least 1e-12, and a vector whose sums could overflow is not embedded.
 */
final class ScoreBound {
  private static final double SMALLEST_NORM = 1e-12;
  private static final double LARGEST_SQUARE = 1e30;
  // Spark's cosine multiplies two squared norms in FLOAT.
  private static final double SMALLEST_COSINE_SQUARE = 1e-18;
  private static final double LARGEST_COSINE_SQUARE = 1e18;
  private static final int CENTRE_SAMPLE = 7;

  private final Bound bound;
  private final boolean isCosine;
  private final boolean isDistance;
  private final int sign;
  private final int size;
  private final double margin;
  private final Reductions sums;
  private final float[] floatCentre;
  private final double[] centre;
  private final float[] vector;

  private double square;

  /** For vectors of {@code size}, which the left block must hold at least one of. */
  ScoreBound(
      Metric metric,
      boolean largestFirst,
      EmbeddingBlock lefts,
      int size,
      double scorerError,
      Reductions sums) {
    bound = metric.bound().orElseThrow();
    this.size = size;
    this.sums = sums;
    isCosine = bound.geometry() == Bound.Geometry.ANGLE;
    isDistance = bound.geometry() == Bound.Geometry.DISTANCE;
    sign = metric.isSimilarity() == largestFirst ? 1 : -1;
    margin = 2 * (Tiles.relativeError(size) + scorerError + CalculatorScorer.RELATIVE_ERROR);
    vector = new float[size];
    floatCentre = new float[size];
    centre = new double[size];
    if (isDistance) {
      findCentre(lefts);
    }
  }

  /**
   * The margin of a distance grows with the norms, and a distance is the same from any origin. So
   * the origin moves to the median of a few vectors, which an outlier does not drag away.
   */
  private void findCentre(EmbeddingBlock lefts) {
    int[] rows = IntStream.range(0, lefts.count()).filter(row -> fits(lefts, row)).toArray();
    FlatVector[] sample = new FlatVector[Math.min(rows.length, CENTRE_SAMPLE)];
    Arrays.setAll(
        sample, s -> lefts.elements(rows[(int) ((long) s * rows.length / sample.length)]));
    double[] values = new double[sample.length];
    for (int i = 0; i < size; i++) {
      for (int s = 0; s < sample.length; s++) {
        values[s] = sample[s].doubleAt(i);
      }
      Arrays.sort(values);
      double median = values[values.length / 2];
      centre[i] = Double.isFinite(median) ? median : 0;
      floatCentre[i] = (float) centre[i];
    }
  }

  private boolean fits(EmbeddingBlock block, int row) {
    return block.isComplete(row) && block.size(row) == size;
  }

  /** Sets {@link #vector} and its margins. If the bound cannot hold, it is zero and this false. */
  boolean embed(EmbeddingBlock block, int row, boolean isLeft) {
    if (fits(block, row) && convert(block.values(), block.start(row), isLeft ? sign : 1)) {
      return true;
    }
    Arrays.fill(vector, 0);
    square = 0;
    return false;
  }

  private boolean convert(Object values, int from, int factor) {
    double scale = factor;
    if (isCosine) {
      double original =
          values instanceof float[] floats
              ? sums.dot(floats, from, floats, from, size)
              : sums.dot((double[]) values, from, (double[]) values, from, size);
      if (!(original >= SMALLEST_COSINE_SQUARE && original <= LARGEST_COSINE_SQUARE)) {
        return false;
      }
      scale /= Math.sqrt(original);
    }
    if (values instanceof float[] floats) {
      // C2 vectorises a loop only if all its arrays start at the same index.
      System.arraycopy(floats, from, vector, 0, size);
      shiftAndScale(vector, floatCentre, (float) scale);
    } else {
      double[] doubles = (double[]) values;
      for (int i = 0; i < size; i++) {
        vector[i] = (float) ((doubles[from + i] - centre[i]) * scale);
      }
    }
    square = isCosine ? 1 : sums.dot(vector, 0, vector, 0, size);
    return square <= LARGEST_SQUARE;
  }

  private static void shiftAndScale(float[] values, float[] origin, float scale) {
    for (int i = 0; i < values.length; i++) {
      values[i] = (values[i] - origin[i]) * scale;
    }
  }

  float[] vector() {
    return vector;
  }

  double norm() {
    return Math.max(Math.sqrt(square), SMALLEST_NORM);
  }

  double slope() {
    return isDistance ? 0 : margin * norm();
  }

  double offset() {
    return isDistance ? margin * norm() * norm() - sign * square / 2 : 0;
  }

  /** Grows as the score gets better. */
  double merit(double score) {
    return sign * bound.closeness().applyAsDouble(score);
  }
}
