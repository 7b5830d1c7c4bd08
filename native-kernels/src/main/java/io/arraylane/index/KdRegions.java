package io.arraylane.index;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides a space of few dimensions into boxes, each with as many points of a sample, by halving it
 * again and again along its widest axis. It only compares coordinates, so rounding cannot hide a
 * box.
 */
public final class KdRegions implements Serializable {
  private static final long serialVersionUID = 1L;

  // The inner nodes of a complete binary tree. The children of node i are 2i and 2i + 1, and the
  // first of those has the coordinates below the split.
  private final int[] axes;
  private final double[] splits;

  /** {@code regions} is a power of two. The sample's points are finite, and of one size. */
  public KdRegions(List<double[]> sample, int regions) {
    axes = new int[regions];
    splits = new double[regions];
    split(1, new ArrayList<>(sample));
  }

  private void split(int node, List<double[]> points) {
    if (node >= regions() || points.isEmpty()) {
      return;
    }
    int axis =
        IntStream.range(0, points.get(0).length)
            .boxed()
            .max(Comparator.comparingDouble(each -> spread(points, each)))
            .orElseThrow();
    points.sort(Comparator.comparingDouble(point -> point[axis]));
    int middle = points.size() / 2;
    axes[node] = axis;
    splits[node] = points.get(middle)[axis];
    split(2 * node, points.subList(0, middle));
    split(2 * node + 1, points.subList(middle, points.size()));
  }

  private static double spread(List<double[]> points, int axis) {
    DoubleSummaryStatistics range =
        points.stream().mapToDouble(point -> point[axis]).summaryStatistics();
    return range.getMax() - range.getMin();
  }

  public int regions() {
    return axes.length;
  }

  /** Every region that may hold a point within the radius. For a radius of 0, the point's own. */
  public int[] within(double[] point, double radius) {
    IntStream.Builder found = IntStream.builder();
    visit(1, point, radius, found);
    return found.build().toArray();
  }

  private void visit(int node, double[] point, double radius, IntStream.Builder found) {
    if (node >= regions()) {
      found.add(node - regions());
      return;
    }
    double coordinate = point[axes[node]];
    if (coordinate - splits[node] < 0 || coordinate - splits[node] < radius) {
      visit(2 * node, point, radius, found);
    }
    if (splits[node] - coordinate <= radius) {
      visit(2 * node + 1, point, radius, found);
    }
  }
}
