package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A few steps of Lloyd's algorithm in memory, for cells of about equal size. After each step the
 * smallest cells are given up, and their centroids split the largest ones.
 */
final class BalancedKMeans {
  private static final int STEPS = 8;

  // The last steps split nothing, so that the new cells can settle.
  private static final int SETTLING_STEPS = 2;

  // A cell is given up to split one that is more than this many times as large.
  private static final int IMBALANCE = 3;

  // The halves of a split cell start this share of the way to one of its points, and opposite.
  private static final float NUDGE = 1f / 16;

  // The means of real embeddings lie about this share of the way out to their points.
  private static final double SPHERE_SHARE = 0.85;

  private BalancedKMeans() {}

  /**
   * At most {@code count} centroids for points that are distinct and in random order. Each is moved
   * by {@code place}.
   */
  static float[][] centroids(
      List<float[]> points, int count, UnaryOperator<float[]> place, Kernels kernels) {
    float[][] centroids = points.stream().limit(count).map(place).toArray(float[][]::new);
    if (points.size() <= count) {
      return centroids;
    }
    for (int step = 1; ; step++) {
      Buckets cells = assign(points, centroids, kernels);
      for (int cell = 0; cell < count; cell++) {
        if (cells.size(cell) > 0) {
          centroids[cell] = place.apply(mean(points, cells, cell, kernels));
        }
      }
      if (step == STEPS) {
        return IntStream.range(0, count)
            .filter(cell -> cells.size(cell) > 0)
            .mapToObj(cell -> centroids[cell])
            .toArray(float[][]::new);
      } else if (step <= STEPS - SETTLING_STEPS) {
        rebalance(points, cells, centroids, step);
        Arrays.setAll(centroids, cell -> place.apply(centroids[cell]));
      }
    }
  }

  /** Moves a centroid along the line from the points' mean, onto a sphere around that mean. */
  static UnaryOperator<float[]> ontoSphere(List<float[]> points, Kernels kernels) {
    float[] centre = mean(points, Buckets.of(new int[points.size()], 1), 0, kernels);
    ToDoubleFunction<float[]> square =
        point -> kernels.reductions().squaredDistance(point, 0, centre, 0, centre.length - 1);
    double radius =
        SPHERE_SHARE * Math.sqrt(points.stream().mapToDouble(square).average().orElseThrow());
    return centroid -> {
      double distance = Math.sqrt(square.applyAsDouble(centroid));
      return distance == 0 ? centroid : towards(centre, centroid, (float) (radius / distance));
    };
  }

  /** The points by their nearest centroid. It stops if the thread is interrupted. */
  static Buckets assign(List<float[]> points, float[][] centroids, Kernels kernels) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The training of centroids was interrupted");
    }
    int[] nearest = Partitioner.flat(centroids).router(kernels).nearest(points);
    return Buckets.of(nearest, centroids.length);
  }

  static float[] mean(List<float[]> points, Buckets cells, int cell, Kernels kernels) {
    double[] total = new double[points.get(0).length];
    for (int at = cells.start(cell); at < cells.end(cell); at++) {
      kernels.totals().add(points.get(cells.members()[at]), 0, total);
    }
    float[] mean = new float[total.length];
    double share = 1.0 / cells.size(cell);
    for (int i = 0; i < mean.length; i++) {
      mean[i] = (float) (total[i] * share);
    }
    mean[mean.length - 1] = 1;
    return mean;
  }

  private static void rebalance(
      List<float[]> points, Buckets cells, float[][] centroids, int step) {
    List<Integer> bySize = new ArrayList<>(IntStream.range(0, centroids.length).boxed().toList());
    bySize.sort(Comparator.comparingInt(cells::size));
    for (int low = 0, high = bySize.size() - 1; low < high; low++, high--) {
      int small = bySize.get(low);
      int large = bySize.get(high);
      if (cells.size(large) <= Math.max(1, IMBALANCE * cells.size(small))) {
        return;
      }
      float[] centre = centroids[large];
      float[] member = points.get(cells.members()[cells.start(large) + step % cells.size(large)]);
      centroids[small] = towards(centre, member, NUDGE);
      centroids[large] = towards(centre, member, -NUDGE);
    }
  }

  private static float[] towards(float[] from, float[] to, float share) {
    float[] moved = new float[from.length];
    for (int i = 0; i < moved.length; i++) {
      moved[i] = from[i] + share * (to[i] - from[i]);
    }
    return moved;
  }
}
