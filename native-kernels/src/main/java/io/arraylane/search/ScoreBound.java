package io.arraylane.search;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.Operand;
import io.arraylane.function.metric.Bound;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.ShortTiles;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.FlatVector;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Gives each embedding an {@link Image}, from which a tile computes an upper bound on a pair's
 * closeness. Here that is the metric's {@link Bound#closeness} of the user's own score, negated if
 * the farthest pairs are wanted, so that more is always better.
 *
 * <p>For an inner product, let x be the embedding. For a distance, x is the embedding less an
 * origin among the rows, and the closeness is {@code a.b - |a|^2 / 2 - |b|^2 / 2}. A cosine is 1
 * more than that, for embeddings of length 1. So each closeness is {@code a.b} plus an offset for
 * each row.
 *
 * <p>A tile may multiply only the first elements of x, and may round them. By the Cauchy-Schwarz
 * inequality, what it misses is at most the product of the two rows' slacks. A slack's square is
 * the squared norm of the elements left out, plus what the {@link TileFormat} asks for its
 * rounding.
 *
 * <p>A margin m covers floating-point errors. Let t, s and n be the relative errors of a tile, the
 * user's sum and a squared norm, u = 2^-24, and {@code m = 2 (t + s + n)}. Note that n is over
 * 160u.
 *
 * <ul>
 *   <li>The terms of an inner product add up to at most {@code |a||b|} in magnitude, so it is off
 *       by at most {@code (t + s + n + 8u) |a||b|}. A slack's square gains {@code m |x|^2}.
 *   <li>A squared distance is at most {@code 2 (|a|^2 + |b|^2)}, so its closeness is off by at most
 *       {@code (t + s + n + 8u) (|a|^2 + |b|^2)}. An offset gains {@code m |x|^2}.
 *   <li>A cosine is off by {@code 2 (s + n) + 16u} more. An offset gains {@code 1.5 (s + n)} too.
 * </ul>
 *
 * <p>An image may hold x along h orthonormal axes, in place of x. Each coordinate is then off by at
 * most {@code (t + 2u) |x|}, and so the image by {@code e |x|} with {@code e = (t + 2u) sqrt(h)}.
 * That moves a product by {@code (2e + e^2) |a||b|}, and what the axes leave out by as much and 2n.
 * So a slack's square gains {@code (5e + 2n) |x|^2}.
 *
 * <p>Underflow is covered by counting every norm as at least 1e-12. An embedding has no bound if
 * its sums could overflow, or if it holds a NULL or NaN, or has another size.
 */
final class ScoreBound {
  static final double SMALLEST_SQUARE = 1e-24;
  private static final double LARGEST_SQUARE = 1e30;

  // Spark's cosine multiplies two squared norms in FLOAT.
  private static final double SMALLEST_COSINE_SQUARE = 1e-18;
  private static final double LARGEST_COSINE_SQUARE = 1e18;

  private static final int SAMPLE_ROWS = 31;
  private static final int MAX_PREFIXES = 12;

  private final Measure measure;
  private final Goal goal;
  private final Bound metric;
  private final Reductions sums;
  private final int sign;
  private final int size;
  private final int[] prefixes;
  private final double margin;
  private final double cosineMargin;
  private final double slackMargin;
  private final double[] origin;

  // Null unless it equals the origin exactly.
  private final float[] floatOrigin;

  // Null if there are none.
  private final Panels axes;

  // The rows whose images are being made: x, x along the axes if there are any, and |x|^2.
  private final float[][] centred;
  private final float[][] projected;
  private final double[] squares = new double[Tiles.ROWS];

  private final double[] wide;
  private final double[] leftOut;

  /** Nothing where the metric has no bound, or no left row has a usable size. */
  static Optional<ScoreBound> around(EmbeddingBlock lefts, Measure measure, Goal goal) {
    int[] rows = IntStream.range(0, lefts.count()).filter(lefts::isComplete).toArray();
    if (rows.length == 0 || measure.metric().bound().isEmpty()) {
      return Optional.empty();
    }
    int[] sample = new int[Math.min(SAMPLE_ROWS, rows.length)];
    Arrays.setAll(sample, s -> rows[(int) ((long) s * rows.length / sample.length)]);
    int size = Arrays.stream(sample).map(lefts::size).sorted().toArray()[sample.length / 2];
    if (size == 0 || (measure.requiredSize() != ANY_SIZE && measure.requiredSize() != size)) {
      return Optional.empty();
    }
    ScoreBound atZero = new ScoreBound(measure, goal, new double[size], null);
    return Optional.of(
        atZero.isProduct()
            ? atZero
            : new ScoreBound(measure, goal, atZero.median(lefts, sample), null));
  }

  private ScoreBound(Measure measure, Goal goal, double[] origin, float[][] axes) {
    this.measure = measure;
    this.goal = goal;
    this.origin = origin;
    size = origin.length;
    metric = measure.metric().bound().orElseThrow();
    sums = measure.kernels().reductions();
    sign = measure.metric().isSimilarity() == goal.wantsLargeScores() ? 1 : -1;
    this.axes = axes == null ? null : Panels.of(measure.kernels().tiles(), size, axes);
    int depth = axes == null ? size : axes.length;

    double tileError = Tiles.relativeError(size);
    double normError = CalculatorScorer.RELATIVE_ERROR;
    double axesError = (tileError + 0x1p-23) * Math.sqrt(depth);
    margin = 2 * (tileError + scoreError() + normError);
    cosineMargin = isAngle() ? 1.5 * (scoreError() + normError) : 0;
    slackMargin = (isProduct() ? margin : 0) + (axes == null ? 0 : 5 * axesError + 2 * normError);

    int step = ShortTiles.depth((depth + MAX_PREFIXES - 1) / MAX_PREFIXES);
    prefixes = new int[(depth + step - 1) / step];
    Arrays.setAll(prefixes, at -> Math.min(depth, (at + 1) * step));
    centred = new float[Tiles.ROWS][ShortTiles.depth(size)];
    projected = axes == null ? centred : new float[Tiles.ROWS][ShortTiles.depth(depth)];
    wide = new double[size];
    leftOut = new double[prefixes.length];
    float[] narrow = new float[size];
    Operand.narrow(origin, narrow, size);
    floatOrigin = IntStream.range(0, size).allMatch(i -> narrow[i] == origin[i]) ? narrow : null;
  }

  /** The same bound, from images that hold x along these orthonormal axes. */
  ScoreBound along(float[][] principalAxes) {
    return new ScoreBound(measure, goal, origin, principalAxes);
  }

  /** The margins grow with the distance from the origin. An outlier does not drag a median away. */
  private double[] median(EmbeddingBlock block, int[] sample) {
    double[][] columns = new double[size][sample.length];
    int count = 0;
    for (int row : sample) {
      if (read(block, row, wide)) {
        for (int i = 0; i < size; i++) {
          columns[i][count] = isAngle() ? (float) wide[i] : wide[i];
        }
        count++;
      }
    }
    double[] median = new double[size];
    for (int i = 0; i < size; i++) {
      Arrays.sort(columns[i], 0, count);
      median[i] = columns[i][count / 2];
    }
    return median;
  }

  boolean hasAxes() {
    return axes != null;
  }

  /** How many elements an image has. */
  int depth() {
    return prefixes[prefixes.length - 1];
  }

  /** The size of the embeddings that have a bound. */
  int size() {
    return size;
  }

  /** 1 if the nearest pairs are wanted, and -1 if the farthest are. */
  int sign() {
    return sign;
  }

  boolean isProduct() {
    return metric.geometry() == Bound.Geometry.PRODUCT;
  }

  boolean isAngle() {
    return metric.geometry() == Bound.Geometry.ANGLE;
  }

  /** The relative error of the sums in the user's own score. */
  double scoreError() {
    return measure.scorer().relativeError(size);
  }

  /** After how many elements a tile may stop, ascending. The last is the depth. */
  int[] prefixes() {
    return prefixes;
  }

  /** What a pair's closeness must be to score as well as this. A score of NaN demands nothing. */
  float closenessToReach(double score) {
    float closeness = Math.nextDown((float) (sign * metric.closeness().applyAsDouble(score)));
    return Float.isNaN(closeness) ? Float.NEGATIVE_INFINITY : closeness;
  }

  /** Copies an embedding, at length 1 for a cosine. False if it is incomplete or out of range. */
  boolean read(EmbeddingBlock block, int row, double[] out) {
    if (!block.isComplete(row) || block.size(row) != size) {
      return false;
    }
    FlatVector elements = block.elements(row);
    Operand.widen(elements.type(), elements.values(), 0, out, size);
    double square = sums.dot(out, 0, out, 0, size);
    if (!isAngle()) {
      return square <= LARGEST_SQUARE;
    }
    double scale = 1 / Math.sqrt(square);
    for (int i = 0; i < size; i++) {
      out[i] *= scale;
    }
    return hasAngle(square);
  }

  private static boolean hasAngle(double square) {
    return square >= SMALLEST_COSINE_SQUARE && square <= LARGEST_COSINE_SQUARE;
  }

  /** Whether a row that has no bound is sure to be in no pair that counts. */
  boolean isDropped(EmbeddingBlock block, int row) {
    return goal.ranking().nulls() == Ranking.Nulls.DROPPED
        && block.hasSize(row, size)
        && measure.scorer().isScoreless(block, row);
  }

  /** Overwrites the first {@code count} images with those of these rows. */
  void fill(Image[] images, EmbeddingBlock block, int[] rows, int count, TileFormat format) {
    for (int from = 0; from < count; from += Tiles.ROWS) {
      int some = Math.min(Tiles.ROWS, count - from);
      for (int r = 0; r < some; r++) {
        squares[r] = centre(block, rows[from + r], centred[r], images[from + r]);
      }
      if (axes != null) {
        axes.multiply(centred, some, projected);
      }
      for (int r = 0; r < some; r++) {
        if (squares[r] <= LARGEST_SQUARE) {
          complete(images[from + r], projected[r], squares[r], format);
        } else {
          Arrays.fill(projected[r], 0);
          complete(images[from + r], projected[r], 0, format);
          // Infinity reaches every cutoff, and NaN none.
          images[from + r].offset =
              isDropped(block, rows[from + r]) ? Float.NaN : Float.POSITIVE_INFINITY;
        }
      }
    }
  }

  /** Writes x and the image's norm. Returns the square of x, or NaN if the row has no bound. */
  private double centre(EmbeddingBlock block, int row, float[] x, Image image) {
    if (!block.isComplete(row) || block.size(row) != size) {
      return Double.NaN;
    }
    float[] floats = floatOrigin != null && block.values(row) instanceof float[] each ? each : null;
    double rawSquare = isAngle() && floats != null ? sums.dot(floats, 0, floats, 0, size) : 1;
    if (!hasAngle(rawSquare)) {
      return Double.NaN;
    } else if (floats != null) {
      scaleAndShift(floats, (float) (1 / Math.sqrt(rawSquare)), floatOrigin, x);
    } else if (read(block, row, wide)) {
      for (int i = 0; i < size; i++) {
        x[i] = (float) (wide[i] - origin[i]);
      }
    } else {
      return Double.NaN;
    }
    double square = sums.dot(x, 0, x, 0, size);
    image.norm = (float) Math.sqrt(isAngle() ? rawSquare : Math.max(square, SMALLEST_SQUARE));
    return square;
  }

  // A loop of its own, over arrays indexed alike, is what C2 turns into SIMD.
  private static void scaleAndShift(float[] values, float scale, float[] origin, float[] out) {
    for (int i = 0; i < values.length; i++) {
      out[i] = values[i] * scale - origin[i];
    }
  }

  private void complete(Image image, float[] elements, double square, TileFormat format) {
    double held = 0;
    for (int at = prefixes.length - 1; at >= 0; at--) {
      leftOut[at] = held;
      int from = at == 0 ? 0 : prefixes[at - 1];
      held += sums.dot(elements, from, elements, from, prefixes[at] - from);
    }
    double floored = Math.max(square, SMALLEST_SQUARE);
    double slack =
        format.encode(elements, Math.max(held, SMALLEST_SQUARE), image)
            + slackMargin * floored
            + (axes == null ? 0 : Math.max(0, square - held));
    for (int at = 0; at < prefixes.length; at++) {
      image.slacks[at] = (float) Math.sqrt(slack + leftOut[at]);
    }
    image.margin = isProduct() ? 0 : (float) (margin * floored + cosineMargin);
    image.offset =
        isProduct() ? 0 : (float) (sign * ((isAngle() ? 1 : 0) - square) / 2 + image.margin);
  }

  /** The closeness of two embeddings that have bounds and these norms, from all their elements. */
  double closeness(float[] a, float aNorm, float[] b, float bNorm) {
    return sign
        * switch (metric.geometry()) {
          case PRODUCT -> sums.dot(a, 0, b, 0, size);
          case ANGLE -> sums.dot(a, 0, b, 0, size) / ((double) aNorm * bNorm);
          case DISTANCE -> -sums.squaredDistance(a, 0, b, 0, size) / 2;
        };
  }

  /** The most by which that {@link #closeness} differs from the one of the user's own score. */
  double closenessError(double closeness, float aNorm, float bNorm) {
    return margin
        * switch (metric.geometry()) {
          case PRODUCT -> (double) aNorm * bNorm;
          case ANGLE -> 1;
          case DISTANCE -> Math.abs(closeness) + SMALLEST_SQUARE;
        };
  }
}
