package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The merges of Ward's method, which again and again joins the two clusters whose union adds the
 * least inertia. Leaving out the last merges gives any number of clusters.
 *
 * @param parents for each point, the point whose cluster its own was merged into
 * @param heights for each point, the root of the inertia which that merge added. It is infinite for
 *     the one point that was never merged into another
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Dendrogram(int[] parents, double[] heights) implements Serializable {
  // So many points stay in the first-level cache while the others pass.
  private static final int BAND = 16;

  /**
   * By the nearest-neighbour chain algorithm. Time and memory grow with the square of the points.
   *
   * @param weights how many rows each point stands for
   */
  public static Dendrogram of(List<FlatVector> points, long[] weights, Kernels kernels) {
    int count = points.size();
    double[] sizes = Arrays.stream(weights).asDoubleStream().toArray();
    double[][] costs = new double[count][count];
    double unit = fillDistances(points, costs, kernels);
    for (int a = 0; a < count; a++) {
      for (int b = 0; b < count; b++) {
        double distance = costs[a][b] / unit;
        costs[a][b] = distance * distance * sizes[a] * sizes[b] / (sizes[a] + sizes[b]);
      }
      costs[a][a] = Double.POSITIVE_INFINITY;
    }
    Dendrogram tree = new Dendrogram(new int[count], new double[count]);
    Arrays.fill(tree.heights, Double.POSITIVE_INFINITY);
    int[] live = IntStream.range(0, count).toArray();
    // Each cluster of the chain is the nearest to the one before it.
    int[] chain = new int[count];
    int length = 0;
    for (int left = count; left > 1; ) {
      if (length == 0) {
        chain[length++] = live[0];
      }
      int last = chain[length - 1];
      int previous = length > 1 ? chain[length - 2] : last;
      int nearest = nearest(costs[last], live, left, previous);
      if (nearest != previous) {
        chain[length++] = nearest;
        continue;
      }
      length -= 2;
      tree.parents[last] = previous;
      tree.heights[last] = unit * Math.sqrt(costs[last][previous]);
      int place = Arrays.binarySearch(live, 0, left, last);
      System.arraycopy(live, place + 1, live, place, --left - place);
      merge(last, previous, costs, sizes, live, left);
    }
    return tree;
  }

  /** Returns the largest, by which they are divided so that their squares stay in range. */
  private static double fillDistances(List<FlatVector> points, double[][] out, Kernels kernels) {
    double largest = Double.MIN_NORMAL;
    for (int start = 0; start < out.length; start += BAND) {
      for (int b = start + 1; b < out.length; b++) {
        for (int a = start; a < Math.min(start + BAND, b); a++) {
          double distance = Vectors.distance(points.get(a), points.get(b), kernels);
          out[a][b] = distance;
          out[b][a] = distance;
          largest = distance > largest ? distance : largest;
        }
      }
    }
    return largest;
  }

  /** A tie goes to {@code preferred}, or the chain could run in a circle. */
  private static int nearest(double[] costs, int[] live, int count, int preferred) {
    int nearest = preferred;
    double least = costs[preferred];
    for (int at = 0; at < count; at++) {
      if (costs[live[at]] < least) {
        nearest = live[at];
        least = costs[nearest];
      }
    }
    return nearest;
  }

  /** The Lance-Williams formula gives the costs of a union from those of its parts. */
  private static void merge(
      int from, int into, double[][] costs, double[] sizes, int[] live, int count) {
    double own = costs[from][into];
    for (int at = 0; at < count; at++) {
      int other = live[at];
      double sum =
          (sizes[from] + sizes[other]) * costs[from][other]
              + (sizes[into] + sizes[other]) * costs[into][other]
              - sizes[other] * own;
      costs[into][other] = sum / (sizes[from] + sizes[into] + sizes[other]);
      costs[other][into] = costs[into][other];
    }
    sizes[into] += sizes[from];
  }

  /**
   * How many clusters to take from each tree, so that they have {@code total} together and the
   * merges that are left out are the highest of all. Each tree that has a point gets at least one.
   */
  public static int[] allocate(List<Dendrogram> trees, int total) {
    double[] heights =
        trees.stream().flatMapToDouble(tree -> Arrays.stream(tree.heights)).sorted().toArray();
    int wanted = Math.min(total, heights.length);
    double level = Math.min(heights[heights.length - wanted], Double.MAX_VALUE);
    long ties = wanted - Arrays.stream(heights).filter(height -> height > level).count();
    int[] counts = new int[trees.size()];
    for (int at = 0; at < counts.length; at++) {
      for (double height : trees.get(at).heights) {
        counts[at] += height > level || (height == level && ties-- > 0) ? 1 : 0;
      }
    }
    return counts;
  }

  /** For each point, its cluster among {@code count}, which is at most the number of points. */
  public int[] cut(int count) {
    int[] clusters = new int[parents.length];
    Arrays.fill(clusters, -1);
    List<Integer> highestFirst =
        IntStream.range(0, parents.length)
            .boxed()
            .sorted((a, b) -> Double.compare(heights[b], heights[a]))
            .toList();
    for (int cluster = 0; cluster < count; cluster++) {
      clusters[highestFirst.get(cluster)] = cluster;
    }
    for (int point = 0; point < clusters.length; point++) {
      int ancestor = point;
      while (clusters[ancestor] < 0) {
        ancestor = parents[ancestor];
      }
      clusters[point] = clusters[ancestor];
    }
    return clusters;
  }
}
