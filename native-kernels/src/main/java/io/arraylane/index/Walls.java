package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import java.util.Arrays;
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

  // The tile kernel gives a squared distance as a difference of squared norms. Below this share of
  // those, too few of its digits are right.
  private static final float CANCELLED = 0.02f;

  private static final int GAPS_AT_ONCE = 128;

  static Walls[] of(List<float[]> points, float[][] centroids, Kernels kernels) {
    float[] norms = squaredNorms(Arrays.asList(centroids), kernels);
    float[][] squares = squaredDistances(points, centroids, norms, kernels);
    // Queries of one cell share the distances between the centroids.
    Buckets byCell =
        Buckets.of(Arrays.stream(squares).mapToInt(Walls::least).toArray(), centroids.length);
    List<Integer> used =
        IntStream.range(0, centroids.length).filter(cell -> byCell.size(cell) > 0).boxed().toList();
    Walls[] walls = new Walls[squares.length];
    for (int from = 0; from < used.size(); from += GAPS_AT_ONCE) {
      List<Integer> some = used.subList(from, Math.min(used.size(), from + GAPS_AT_ONCE));
      float[][] gaps =
          squaredDistances(
              some.stream().map(cell -> centroids[cell]).toList(), centroids, norms, kernels);
      for (int at = 0; at < gaps.length; at++) {
        int nearest = some.get(at);
        for (int cell = 0; cell < centroids.length; cell++) {
          gaps[at][cell] = Math.max(Float.MIN_NORMAL, 2 * (float) Math.sqrt(gaps[at][cell]));
        }
        for (int member = byCell.start(nearest); member < byCell.end(nearest); member++) {
          int point = byCell.members()[member];
          walls[point] = of(squares[point], nearest, gaps[at]);
        }
      }
    }
    return walls;
  }

  /** It turns the squared distances into walls. */
  private static Walls of(float[] squares, int nearest, float[] twiceGaps) {
    float own = squares[nearest];
    for (int cell = 0; cell < squares.length; cell++) {
      squares[cell] = (squares[cell] - own) / twiceGaps[cell];
    }
    weighByRank(squares);
    return new Walls(squares, (float) Math.sqrt(own));
  }

  private static float[] squaredNorms(List<float[]> points, Kernels kernels) {
    float[] norms = new float[points.size()];
    for (int at = 0; at < norms.length; at++) {
      float[] point = points.get(at);
      norms[at] = (float) kernels.reductions().dot(point, 0, point, 0, point.length - 1);
    }
    return norms;
  }

  private static float[][] squaredDistances(
      List<float[]> points, float[][] centroids, float[] centroidNorms, Kernels kernels) {
    int size = centroids[0].length - 1;
    int width = kernels.tiles().width();
    float[] norms = squaredNorms(points, kernels);
    float[][] squares = new float[points.size()][centroids.length];
    float[][] products = new float[centroids.length][Math.min(width, norms.length)];
    Panels panel = new Panels(kernels.tiles(), size);
    for (int first = 0; first < norms.length; first += width) {
      int end = Math.min(norms.length, first + width);
      panel.clear();
      points.subList(first, end).forEach(panel::add);
      panel.multiply(centroids, centroids.length, products);
      for (int at = first; at < end; at++) {
        for (int cell = 0; cell < centroids.length; cell++) {
          float both = norms[at] + centroidNorms[cell];
          float square = both - 2 * products[cell][at - first];
          squares[at][cell] =
              square > CANCELLED * both
                  ? square
                  : (float)
                      kernels
                          .reductions()
                          .squaredDistance(points.get(at), 0, centroids[cell], 0, size);
        }
      }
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
