package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Greedy k-means++: each seed is the best of a few points, drawn by their squared distance. */
public final class Seeding {
  private static final int MAX_TRIALS = 8;

  // More trials are made only while they keep the whole within so many multiplications.
  private static final double TRIAL_BUDGET = 4e9;

  private Seeding() {}

  /** Where fewer than {@code count} points differ, the first seed fills the other places. */
  public static float[][] of(List<float[]> points, int count, long seed, Kernels kernels) {
    Random random = new Random(seed);
    float[][] seeds = new float[count][];
    Arrays.fill(seeds, points.get(random.nextInt(points.size())));
    int trials =
        (int)
            Math.max(
                1, Math.min(MAX_TRIALS, TRIAL_BUDGET / count / points.size() / seeds[0].length));
    double[] gaps = new double[points.size()];
    Arrays.fill(gaps, Double.POSITIVE_INFINITY);
    gaps = narrowed(gaps, points, seeds[0], kernels);
    for (int next = 1; next < count && total(gaps) > 0; next++) {
      double[] best = null;
      for (int trial = 0; trial < trials; trial++) {
        float[] drawn = points.get(draw(gaps, random));
        double[] after = narrowed(gaps, points, drawn, kernels);
        if (best == null || total(after) < total(best)) {
          best = after;
          seeds[next] = drawn;
        }
      }
      gaps = best;
    }
    return seeds;
  }

  /** Each point's squared distance from the nearest seed, once this one is added. */
  private static double[] narrowed(
      double[] gaps, List<float[]> points, float[] seed, Kernels kernels) {
    double[] after = new double[gaps.length];
    for (int at = 0; at < after.length; at++) {
      after[at] =
          Math.min(
              gaps[at],
              kernels.reductions().squaredDistance(points.get(at), 0, seed, 0, seed.length - 1));
    }
    return after;
  }

  private static int draw(double[] gaps, Random random) {
    double left = random.nextDouble() * total(gaps);
    int last = 0;
    for (int at = 0; at < gaps.length && left >= 0; at++) {
      left -= gaps[at];
      last = gaps[at] > 0 ? at : last;
    }
    return last;
  }

  private static double total(double[] gaps) {
    double total = 0;
    for (double gap : gaps) {
      total += gap;
    }
    return total;
  }
}
