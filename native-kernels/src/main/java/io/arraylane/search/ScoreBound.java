package io.arraylane.search;

import io.arraylane.eval.Operand;
import io.arraylane.function.metric.Bound;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.FlatVector;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Gives each embedding an image, such that the product of a left and a right image is at least the
 * merit of the user's own score. The merit is the metric's {@link Bound#closeness}, negated if the
 * farthest pairs are wanted.
 *
 * <p>Let x be the embedding less the basis's origin, or of length 1 for an angle. Its image holds:
 *
 * <ol>
 *   <li>y, which is x along the basis's axes, or x itself if there are none;
 *   <li>a slack, {@code sqrt(|x|^2 - |y|^2 + m |x|^2)}. By Cauchy and Schwarz, the product of two
 *       slacks covers what the axes leave out of an inner product, and {@code m |a||b|} besides;
 *   <li>for a distance, an offset {@code (m - 1/2) |x|^2} and a 1, which the other side has in the
 *       other order. They complete {@code a.b - (|a|^2 + |b|^2) / 2}.
 * </ol>
 *
 * <p>The margin m covers rounding. Let t, s and n be the relative errors of a tile, the user's sum
 * and a squared norm, and u = 2^-24. A sum's terms add up to at most {@code |a||b|} in magnitude,
 * so two inner products differ by at most {@code (t + s + 8u) |a||b|}, and two cosines by {@code t
 * + n + 2s + 8u}. A squared distance is at most {@code 2 (|a|^2 + |b|^2)}, so those merits differ
 * by {@code (t + n/2 + s + 8u) (|a|^2 + |b|^2)}. {@code 2 (t + s + n)} exceeds each factor, because
 * n is over 160u. Along h axes, each coordinate is off by at most {@code (t + 2u) |x|}, and so y by
 * {@code e |x|} with {@code e = (t + 2u) sqrt(h)}. That moves a product by {@code (2e + e^2)
 * |a||b|}, and what the axes leave out by as much and 2n, so m grows by {@code 5e + 2n}.
 *
 * <p>Underflow is covered by counting every norm as at least 1e-12. An embedding has no bound if
 * its sums could overflow, or if it holds a NULL or NaN, or has another size.
 */
final class ScoreBound {
  private static final double SMALLEST_SQUARE = 1e-24;
  private static final double LARGEST_SQUARE = 1e30;

  // Spark's cosine multiplies two squared norms in FLOAT.
  private static final double SMALLEST_COSINE_SQUARE = 1e-18;
  private static final double LARGEST_COSINE_SQUARE = 1e18;

  private final Basis basis;
  private final Bound bound;
  private final PairScorer scorer;
  private final boolean dropsNulls;
  private final int sign;
  private final int size;
  private final double sumMargin;
  private final double margin;
  private final Reductions sums;
  private final Panels axes;

  // Null unless it is the origin exactly.
  private final float[] floatOrigin;
  private final float[][] unrotated;
  private final double[] squares = new double[Tiles.ROWS];
  private final double[] wide;

  ScoreBound(Basis basis, Measure measure, Goal goal) {
    scorer = measure.scorer();
    dropsNulls = goal.ranking().nulls() == Ranking.Nulls.DROPPED;
    this.basis = basis;
    bound = measure.metric().bound().orElseThrow();
    sign = measure.metric().isSimilarity() == goal.wantsLargeScores() ? 1 : -1;
    size = basis.size();
    sums = measure.kernels().reductions();
    double tile = Tiles.relativeError(size + 3);
    sumMargin = 2 * (tile + measure.scorer().relativeError(size) + CalculatorScorer.RELATIVE_ERROR);
    double rotation = (tile + 0x1p-23) * Math.sqrt(basis.axes().length);
    margin =
        sumMargin + (basis.isRotated() ? 5 * rotation + 2 * CalculatorScorer.RELATIVE_ERROR : 0);
    axes = Panels.of(measure.kernels().tiles(), size, basis.axes());
    unrotated = new float[Tiles.ROWS][basis.isRotated() ? size : 0];
    wide = new double[size];
    float[] narrow = new float[size];
    Operand.narrow(basis.origin(), narrow, size);
    floatOrigin =
        IntStream.range(0, size).allMatch(i -> narrow[i] == basis.origin()[i]) ? narrow : null;
  }

  Basis basis() {
    return basis;
  }

  /** How many elements of an image are multiplied. One more follows: its {@link #norm}. */
  int depth() {
    return basis.depth() + (bound.geometry() == Bound.Geometry.DISTANCE ? 3 : 1);
  }

  float[] newImage() {
    return new float[depth() + 1];
  }

  /** The length of the embedding, from the origin. NaN if it has no bound. */
  static float norm(float[] image) {
    return image[image.length - 1];
  }

  /** Fills the images of at most {@link Tiles#ROWS} rows. */
  void project(
      EmbeddingBlock block, int[] rows, int from, int count, boolean isLeft, float[][] images) {
    float[][] plain = basis.isRotated() ? unrotated : images;
    for (int r = 0; r < count; r++) {
      double norm = convert(block, rows[from + r], isLeft ? sign : 1, plain[r]);
      squares[r] = sums.dot(plain[r], 0, plain[r], 0, size);
      if (bound.geometry() != Bound.Geometry.ANGLE) {
        norm *= Math.sqrt(Math.max(squares[r], SMALLEST_SQUARE));
      }
      images[r][depth()] = squares[r] <= LARGEST_SQUARE ? (float) norm : Float.NaN;
    }
    if (basis.isRotated()) {
      axes.multiply(unrotated, count, images);
    }
    for (int r = 0; r < count; r++) {
      if (Float.isNaN(norm(images[r]))) {
        // Zeros pass the lowest of bars, which such a row has. NaN passes none.
        Arrays.fill(images[r], 0, depth(), isDropped(block, rows[from + r]) ? Float.NaN : 0);
      } else {
        complete(images[r], squares[r], isLeft);
      }
    }
  }

  /** Writes x times the factor. Returns what the embedding was divided by, or NaN for no bound. */
  private double convert(EmbeddingBlock block, int row, int factor, float[] x) {
    if (!block.isComplete(row) || block.size(row) != size) {
      return Double.NaN;
    }
    float[] floats = floatOrigin != null && block.values(row) instanceof float[] each ? each : null;
    if (floats == null) {
      FlatVector elements = block.elements(row);
      Operand.widen(elements.type(), elements.values(), 0, wide, size);
    }
    double divisor = 1;
    if (bound.geometry() == Bound.Geometry.ANGLE) {
      double square =
          floats == null ? sums.dot(wide, 0, wide, 0, size) : sums.dot(floats, 0, floats, 0, size);
      if (!(square >= SMALLEST_COSINE_SQUARE && square <= LARGEST_COSINE_SQUARE)) {
        return Double.NaN;
      }
      divisor = Math.sqrt(square);
    }
    double scale = factor / divisor;
    if (floats != null) {
      shiftAndScale(floats, floatOrigin, (float) scale, x);
    } else {
      for (int i = 0; i < size; i++) {
        x[i] = (float) ((wide[i] - basis.origin()[i]) * scale);
      }
    }
    return divisor;
  }

  // A loop of its own, over arrays indexed alike, is what C2 turns into SIMD.
  private static void shiftAndScale(float[] values, float[] origin, float scale, float[] out) {
    for (int i = 0; i < values.length; i++) {
      out[i] = (values[i] - origin[i]) * scale;
    }
  }

  private boolean isDropped(EmbeddingBlock block, int row) {
    return dropsNulls && block.hasSize(row, size) && scorer.isScoreless(block, row);
  }

  private void complete(float[] image, double square, boolean isLeft) {
    int end = basis.depth();
    double leftOut =
        basis.isRotated() ? Math.max(0, square - sums.dot(image, 0, image, 0, end)) : 0;
    double floored = Math.max(square, SMALLEST_SQUARE);
    image[end] = (float) Math.sqrt(leftOut + margin * floored);
    if (bound.geometry() == Bound.Geometry.DISTANCE) {
      image[isLeft ? end + 1 : end + 2] = (float) (sumMargin * floored - sign * square / 2);
      image[isLeft ? end + 2 : end + 1] = 1;
    }
  }

  /**
   * A tighter bound than the images' product, from all the elements. The embeddings have bounds,
   * and these norms.
   */
  double refine(float[] a, float aNorm, float[] b, float bNorm) {
    if (bound.geometry() == Bound.Geometry.DISTANCE) {
      double square = sums.squaredDistance(a, 0, b, 0, size);
      return sumMargin * (square + SMALLEST_SQUARE) - sign * square / 2;
    }
    double norms = (double) aNorm * bNorm;
    double product = sign * sums.dot(a, 0, b, 0, size) + sumMargin * norms;
    return bound.geometry() == Bound.Geometry.ANGLE ? product / norms : product;
  }

  /** Without axes, the most by which the images' product can exceed the merit of the score. */
  double excess(float aNorm, float bNorm) {
    double scale =
        switch (bound.geometry()) {
          case PRODUCT -> (double) aNorm * bNorm;
          case ANGLE -> 1;
          case DISTANCE -> ((double) aNorm + bNorm) * ((double) aNorm + bNorm);
        };
    // The margin that was added, and as much again for the errors that it covers.
    return 2.1 * margin * scale;
  }

  /** What a product must reach for the pair to score as well as this. NaN is no demand at all. */
  float bar(double score) {
    float bar = Math.nextDown((float) (sign * bound.closeness().applyAsDouble(score)));
    return Float.isNaN(bar) ? Float.NEGATIVE_INFINITY : bar;
  }
}
