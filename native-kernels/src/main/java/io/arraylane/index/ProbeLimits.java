package io.arraylane.index;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How far a query must probe for a recall. It searches each cell whose wall is within a share of
 * the distance to its k-th neighbour so far. The share is measured when the index is built, for
 * each k that is a power of two, and apart for queries whose neighbours are unusually far.
 */
public final class ProbeLimits implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A query for more neighbours than this searches all cells. */
  public static final int MAX_RANK = 256;

  private static final int LEVELS = Integer.numberOfTrailingZeros(MAX_RANK) + 1;
  private static final double FAR_QUANTILE = 0.93;

  // The recall is an average, so far queries may miss more: twice as much, but at most 0.1 more.
  private static final double FAR_MISSES = 2;
  private static final double MOST_EXTRA_MISSES = 0.1;

  // With this share, a query searches every cell that could hold a neighbour, whatever its rank.
  private static final float WIDEST_SHARE = 12;

  // Shares are kept for the misses 0.5, 0.5 * 0.8, 0.5 * 0.8², and so on.
  private static final int MISSES = 22;
  private static final double MISS_RATIO = 0.8;

  // The rest of what a recall may miss is left to the codes.
  private static final double MISSED_BY_PROBES = 0.85;
  private static final int LEAST_QUERIES = 24;

  /**
   * A query whose neighbours are known, the nearest first.
   *
   * @param kind 0 for a row of the table. Each other kind is one way to make up a foreign query
   * @param walls the distance to the wall of each neighbour's cell
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Answer(int kind, float toCentroid, float[] distances, float[] walls) {}

  // The places of a level's values. A query is far if its k-th neighbour is beyond the far
  // distance,
  // or beyond the far ratio times its distance to the nearest centroid.
  private static final int FAR_DISTANCE = 0;
  private static final int FAR_RATIO = 1;
  private static final int USUAL = 2;
  private static final int FAR = USUAL + MISSES;

  private final float[][] levels = new float[LEVELS][FAR + MISSES];

  private ProbeLimits() {}

  static ProbeLimits fit(List<Answer> answers) {
    ProbeLimits limits = new ProbeLimits();
    for (int level = 0; level < LEVELS; level++) {
      int k = 1 << level;
      limits.fit(level, answers.stream().filter(each -> each.distances.length >= k).toList());
    }
    return limits;
  }

  private void fit(int level, List<Answer> answers) {
    int last = (1 << level) - 1;
    float[] values = levels[level];
    List<Answer> own = answers.stream().filter(each -> each.kind == 0).toList();
    if (own.size() < LEAST_QUERIES) {
      Arrays.fill(values, USUAL, values.length, WIDEST_SHARE);
      return;
    }
    values[FAR_DISTANCE] = farQuantile(own, each -> each.distances[last]);
    values[FAR_RATIO] = farQuantile(own, each -> each.distances[last] / each.toCentroid);
    raiseShares(own, last, 1, values, USUAL);
    System.arraycopy(values, USUAL, values, FAR, MISSES);
    answers.stream()
        .filter(each -> isFar(values, each.distances[last], each.toCentroid))
        .collect(Collectors.groupingBy(Answer::kind))
        .values()
        .stream()
        .filter(kind -> kind.size() >= LEAST_QUERIES)
        .forEach(kind -> raiseShares(kind, last, FAR_MISSES, values, FAR));
  }

  private static void raiseShares(
      List<Answer> answers, int last, double leniency, float[] values, int start) {
    double[] needed =
        answers.stream()
            .flatMapToDouble(
                each ->
                    IntStream.rangeClosed(0, last)
                        .mapToDouble(
                            at -> Math.min(WIDEST_SHARE, each.walls[at] / each.distances[last])))
            .sorted()
            .toArray();
    // One query's neighbours are missed together, so they count as fewer trials than they are.
    double trials = answers.size() * Math.sqrt(last + 1.0);
    for (int step = 0; step < MISSES; step++) {
      double usual = 0.5 * Math.pow(MISS_RATIO, step);
      double miss = Math.min(leniency * usual, usual + MOST_EXTRA_MISSES);
      double safe = Math.max(0, miss - Math.sqrt(miss / trials));
      double share = needed[(int) Math.ceil((1 - safe) * (needed.length - 1))];
      values[start + step] = Math.max(values[start + step], (float) share);
    }
  }

  private static float farQuantile(List<Answer> answers, ToDoubleFunction<Answer> value) {
    double[] sorted = answers.stream().mapToDouble(value).sorted().toArray();
    return (float) sorted[(int) (FAR_QUANTILE * sorted.length)];
  }

  private static boolean isFar(float[] level, float distance, float toCentroid) {
    return distance > level[FAR_DISTANCE] || distance > level[FAR_RATIO] * toCentroid;
  }

  /** The place of a recall among the stored shares. */
  static int step(double recall) {
    double miss = MISSED_BY_PROBES * (1 - recall);
    return (int) Math.max(0, Math.ceil(Math.log(miss / 0.5) / Math.log(MISS_RATIO)));
  }

  /** The farthest wall to cross, for a query that has {@code rank} rows within this distance. */
  float limit(int step, int rank, float distance, float toCentroid) {
    if (rank > MAX_RANK || distance == Float.POSITIVE_INFINITY) {
      return Float.POSITIVE_INFINITY;
    } else if (step >= MISSES) {
      return WIDEST_SHARE * distance;
    }
    int k = Math.max(1, rank);
    float share = 0;
    for (int level = 31 - Integer.numberOfLeadingZeros(k); 1 << level < 2 * k; level++) {
      float[] values = levels[level];
      share = Math.max(share, values[(isFar(values, distance, toCentroid) ? FAR : USUAL) + step]);
    }
    return share * distance;
  }

  public void write(DataOutput out) throws IOException {
    for (float[] level : levels) {
      for (float value : level) {
        out.writeFloat(value);
      }
    }
  }

  public static ProbeLimits read(DataInput in) throws IOException {
    ProbeLimits limits = new ProbeLimits();
    for (float[] level : limits.levels) {
      for (int at = 0; at < level.length; at++) {
        level[at] = in.readFloat();
      }
    }
    return limits;
  }
}
