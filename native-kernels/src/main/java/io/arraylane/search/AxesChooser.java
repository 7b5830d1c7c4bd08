package io.arraylane.search;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.ShortTiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Chooses along how many {@link PrincipalAxes} tiles should multiply. Real embeddings vary mostly
 * along a part of their dimensions, and those rule out nearly every pair. Data without structure
 * gets no axes. It judges by a sample of the left rows, which stand in for the right rows too.
 */
final class AxesChooser {
  private static final int TRAINING_ROWS = 4096;
  private static final int TRIAL_LEFTS = 48;
  private static final int TRIAL_RIGHTS = 2048;
  private static final int MAX_SIZE = 2048;
  private static final int MAX_AXES = 256;

  private final ScoreBound plain;
  private final Kernels kernels;
  private final Goal goal;
  private final EmbeddingBlock block;

  AxesChooser(ScoreBound plain, Kernels kernels, Goal goal, EmbeddingBlock lefts) {
    this.plain = plain;
    this.kernels = kernels;
    this.goal = goal;
    block = lefts;
  }

  /** About how many multiplications {@link #choose} takes. Infinite if the size allows no axes. */
  double cost() {
    int size = plain.size();
    int axes = mostAxes();
    return axes == 0 || size > MAX_SIZE
        ? Double.POSITIVE_INFINITY
        : PrincipalAxes.cost(TRAINING_ROWS, size, axes)
            + (8.0 * TRIAL_LEFTS + 2 * axes) * TRIAL_RIGHTS * size;
  }

  /** Fewer axes are quicker to find, and a threshold that needs many gains little from them. */
  private int mostAxes() {
    int most = plain.size() / (goal.ranking().ranks() ? 2 : 4);
    return plain.size() < 2 * ShortTiles.CHUNK ? 0 : Math.min(MAX_AXES, ShortTiles.depth(most));
  }

  /** False if the pairs that must survive, however good the axes are, would cost too much. */
  boolean mayPay(Directions<?> directions, double rightRows) {
    return enteringShare(rightRows) * directionCount(directions) * survivorCost(plain.size())
        < plain.size() / 4.0;
  }

  /** Cutoffs start low, so that about k ln(n / k) of a row's n pairs enter its best k in turn. */
  private double enteringShare(double rightRows) {
    double k = goal.ranking().k();
    return goal.ranking().ranks() ? k * (1 + Math.log(Math.max(1, rightRows / k))) / rightRows : 0;
  }

  /** In a symmetric search, a pair survives if it may enter the best k of either row. */
  private int directionCount(Directions<?> directions) {
    return directions.isSymmetric() && goal.ranking().ranks() ? 2 : 1;
  }

  /** What a pair that the axes let through costs, in the multiplications of a tile. */
  static double survivorCost(int size) {
    return 24.0 * size + 1000;
  }

  /**
   * Nothing if no axes pay.
   *
   * @param rightRows how many right rows a left row is paired with
   * @param imagesPerPair how many embeddings must be projected on the axes, for each pair
   */
  Optional<ScoreBound> choose(Directions<?> directions, double rightRows, double imagesPerPair) {
    List<Integer> rows = new ArrayList<>(IntStream.range(0, block.count()).boxed().toList());
    Collections.shuffle(rows, new Random(0));
    // The rows on trial stay out of the training, as nearly all real rows do.
    int leftCount = Math.min(TRIAL_LEFTS, rows.size() / 4);
    int trialCount = leftCount + Math.min(TRIAL_RIGHTS, rows.size() / 3);
    List<Integer> trial = rows.subList(0, trialCount);
    float[][] axes =
        train(rows.subList(trialCount, Math.min(rows.size(), trialCount + TRAINING_ROWS)));

    ScoreBound rotated = plain.along(axes);
    float[] cutoffs = cutoffs(directions.forward(), trial, leftCount, rightRows);
    long[] survivors = survivors(rotated, images(rotated, trial), cutoffs);
    double pairs =
        Math.max(1, (double) leftCount * (trialCount - leftCount)) / directionCount(directions);
    int size = plain.size();
    int best = 0;
    double leastCost = 0.85 * size;
    for (int at = 0; at < survivors.length; at++) {
      int depth = rotated.prefixes()[at];
      double cost =
          depth * (1 + 1.5 * size * imagesPerPair) + survivors[at] / pairs * survivorCost(size);
      if (cost < leastCost) {
        best = depth;
        leastCost = cost;
      }
    }
    return best == 0 ? Optional.empty() : Optional.of(plain.along(Arrays.copyOf(axes, best)));
  }

  private float[][] train(List<Integer> rows) {
    PrincipalAxes axes = new PrincipalAxes(plain.size(), kernels);
    for (int from = 0; from < rows.size(); from += PrincipalAxes.BATCH_ROWS) {
      List<Integer> some =
          rows.subList(from, Math.min(rows.size(), from + PrincipalAxes.BATCH_ROWS));
      axes.add(Arrays.stream(images(plain, some)).map(image -> image.floats).toList());
    }
    return axes.first(mostAxes());
  }

  private Image[] images(ScoreBound bound, List<Integer> rows) {
    Image[] images = new Image[rows.size()];
    Arrays.setAll(images, unused -> new Image(bound.prefixes().length));
    bound.fill(
        images,
        block,
        rows.stream().mapToInt(Integer::intValue).toArray(),
        images.length,
        new TileFormat.Floats(kernels.tiles(), bound.depth()));
    return images;
  }

  /** For each of the first rows, the closeness that the real search is likely to demand. */
  private float[] cutoffs(
      Refiner<?> refiner, List<Integer> trial, int leftCount, double rightRows) {
    Image[] images = images(plain, trial);
    float[] closeness = new float[images.length - leftCount];
    double rank = Math.ceil(enteringShare(rightRows) * closeness.length);
    float[] cutoffs = new float[leftCount];
    for (int left = 0; left < leftCount; left++) {
      cutoffs[left] =
          goal.formula().hasTerms() ? Float.NEGATIVE_INFINITY : refiner.cutoff(trial.get(left));
      if (rank >= 1 && rank <= closeness.length) {
        Image a = images[left];
        for (int at = 0; at < closeness.length; at++) {
          Image b = images[leftCount + at];
          double product = kernels.reductions().dot(a.floats, 0, b.floats, 0, plain.size());
          double value = plain.sign() * product + a.offset + b.offset;
          closeness[at] = Double.isFinite(value) ? (float) value : Float.NEGATIVE_INFINITY;
        }
        Arrays.sort(closeness);
        cutoffs[left] = Math.max(cutoffs[left], closeness[closeness.length - (int) rank]);
      }
    }
    return cutoffs;
  }

  /** For each prefix, how many pairs of the first rows with the others it would let through. */
  private long[] survivors(ScoreBound rotated, Image[] images, float[] cutoffs) {
    Reductions sums = kernels.reductions();
    int[] prefixes = rotated.prefixes();
    long[] survivors = new long[prefixes.length];
    for (int right = cutoffs.length; right < images.length; right++) {
      Image b = images[right];
      double bSquare = sums.dot(b.floats, 0, b.floats, 0, b.floats.length);
      for (int left = 0; left < cutoffs.length; left++) {
        Image a = images[left];
        // These images are floats, so add about what 16-bit tiles would for their rounding.
        double closeness = a.offset + b.offset + 2 * ShortTiles.typicalError() * bSquare;
        for (int at = 0, from = 0; at < prefixes.length; from = prefixes[at++]) {
          closeness += plain.sign() * sums.dot(a.floats, from, b.floats, from, prefixes[at] - from);
          if (!(closeness + a.slacks[at] * b.slacks[at] >= cutoffs[left])) {
            break;
          }
          survivors[at]++;
        }
      }
    }
    return survivors;
  }
}
