package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far a query is from every cell. Unlike {@link Probes} it leaves out none, since a query from
 * another data set, or under a filter, may need them all.
 *
 * @param toCell the distance to the plane halfway between each centroid and the nearest one, times
 *     the fourth root of that wall's rank. On real embeddings, that factor saves a third of the
 *     codes
 * @param toCentroid the distance to the nearest centroid
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Walls(float[] toCell, float toCentroid) {
  // Ranks are counted in bins, 32 for each power of two, which is much quicker than to sort.
  private static final int BIN_SHIFT = 18;
  private static final int BINS = 256;

  static Walls[] of(List<float[]> points, float[][] centroids, Kernels kernels) {
    Reductions sums = kernels.reductions();
    float[][] squares =
        points.stream()
            .map(point -> squaredDistances(point, centroids, sums))
            .toArray(float[][]::new);
    int[] nearest = IntStream.range(0, squares.length).map(at -> least(squares[at])).toArray();
    Walls[] walls = new Walls[squares.length];
    float[] gaps = {};
    int gapsFrom = -1;
    // Queries of one cell share the distances between the centroids.
    for (int at :
        IntStream.range(0, walls.length)
            .boxed()
            .sorted(Comparator.comparingInt(each -> nearest[each]))
            .toList()) {
      if (nearest[at] != gapsFrom) {
        gapsFrom = nearest[at];
        gaps = squaredDistances(centroids[gapsFrom], centroids, sums);
        for (int cell = 0; cell < gaps.length; cell++) {
          gaps[cell] = Math.max(Float.MIN_NORMAL, 2 * (float) Math.sqrt(gaps[cell]));
        }
      }
      float[] toCell = squares[at];
      float own = toCell[gapsFrom];
      for (int cell = 0; cell < toCell.length; cell++) {
        toCell[cell] = (toCell[cell] - own) / gaps[cell];
      }
      weighByRank(toCell);
      walls[at] = new Walls(toCell, (float) Math.sqrt(own));
    }
    return walls;
  }

  private static float[] squaredDistances(float[] point, float[][] centroids, Reductions sums) {
    float[] squares = new float[centroids.length];
    for (int cell = 0; cell < squares.length; cell++) {
      squares[cell] = (float) sums.squaredDistance(point, 0, centroids[cell], 0, point.length - 1);
    }
    return squares;
  }

  private static void weighByRank(float[] walls) {
    int top = 0;
    for (float wall : walls) {
      top = Math.max(top, Float.floatToRawIntBits(wall) >>> BIN_SHIFT);
    }
    int first = top + 1 - BINS;
    float[] weights = new float[BINS];
    for (float wall : walls) {
      weights[Math.max(0, (Float.floatToRawIntBits(wall) >>> BIN_SHIFT) - first)]++;
    }
    float nearer = 0;
    for (int bin = 0; bin < BINS; bin++) {
      float count = weights[bin];
      weights[bin] = (float) Math.sqrt(Math.sqrt(nearer + 1));
      nearer += count;
    }
    for (int cell = 0; cell < walls.length; cell++) {
      walls[cell] *=
          weights[Math.max(0, (Float.floatToRawIntBits(walls[cell]) >>> BIN_SHIFT) - first)];
    }
  }

  private static int least(float[] values) {
    int best = 0;
    for (int at = 1; at < values.length; at++) {
      best = values[at] < values[best] ? at : best;
    }
    return best;
  }
}
