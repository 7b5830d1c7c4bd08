package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** What some points add to each of their nearest centroids: one step of Lloyd's algorithm. */
public final class ClusterSums implements Serializable {
  private static final long serialVersionUID = 1L;

  // Null for a cluster without points. The last element counts them.
  private final double[][] totals;

  // For each cluster, its point that lies farthest out, and that point's squared distance.
  private final float[][] outliers;
  private final double[] reaches;
  private double inertia;

  public ClusterSums(int clusters) {
    totals = new double[clusters][];
    outliers = new float[clusters][];
    reaches = new double[clusters];
  }

  /** {@code finder} is that of these centroids. */
  public void add(
      List<float[]> points, float[][] centroids, CentroidFinder finder, Kernels kernels) {
    int[] nearest = finder.nearest(points);
    for (int at = 0; at < nearest.length; at++) {
      int cluster = nearest[at];
      float[] point = points.get(at);
      if (totals[cluster] == null) {
        totals[cluster] = new double[point.length];
      }
      kernels.totals().add(point, 0, totals[cluster]);
      double square =
          kernels.reductions().squaredDistance(point, 0, centroids[cluster], 0, point.length - 1);
      inertia += square;
      noteOutlier(cluster, point, square);
    }
  }

  private void noteOutlier(int cluster, float[] point, double square) {
    if (square > reaches[cluster]) {
      reaches[cluster] = square;
      outliers[cluster] = point;
    }
  }

  public ClusterSums merge(ClusterSums other, Kernels kernels) {
    inertia += other.inertia;
    for (int cluster = 0; cluster < totals.length; cluster++) {
      if (totals[cluster] == null) {
        totals[cluster] = other.totals[cluster];
      } else if (other.totals[cluster] != null) {
        kernels.totals().add(other.totals[cluster], 0, totals[cluster]);
      }
      noteOutlier(cluster, other.outliers[cluster], other.reaches[cluster]);
    }
    return this;
  }

  /** The sum of the points' squared distances from their centroids. */
  public double inertia() {
    return inertia;
  }

  public long[] sizes() {
    return Arrays.stream(totals)
        .mapToLong(total -> total == null ? 0 : (long) total[total.length - 1])
        .toArray();
  }

  /** The means, with the empty clusters {@link #revived}. */
  public float[][] centroids(float[][] old, boolean isSpherical) {
    float[][] moved = revived(old);
    Arrays.setAll(
        moved,
        cluster ->
            totals[cluster] == null
                ? moved[cluster]
                : mean(totals[cluster], old[cluster], isSpherical));
    return moved;
  }

  /** The same centroids, but each empty cluster starts again at a point that is served badly. */
  public float[][] revived(float[][] old) {
    Iterator<Integer> worst =
        IntStream.range(0, old.length)
            .filter(cluster -> reaches[cluster] > 0)
            .boxed()
            .sorted(Comparator.comparingDouble(cluster -> -reaches[cluster]))
            .iterator();
    float[][] revived = new float[old.length][];
    Arrays.setAll(
        revived,
        cluster ->
            totals[cluster] == null && worst.hasNext() ? outliers[worst.next()] : old[cluster]);
    return revived;
  }

  private static float[] mean(double[] total, float[] old, boolean isSpherical) {
    int size = total.length - 1;
    double divisor =
        isSpherical
            ? Math.sqrt(Kernels.SCALAR.reductions().dot(total, 0, total, 0, size))
            : total[size];
    if (divisor == 0) {
      return old;
    }
    float[] mean = old.clone();
    for (int i = 0; i < size; i++) {
      mean[i] = (float) (total[i] / divisor);
    }
    return mean;
  }
}
