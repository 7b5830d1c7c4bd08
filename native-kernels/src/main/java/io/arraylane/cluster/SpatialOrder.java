package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Orders centroids so that each half, each quarter and so on are near each other. */
public final class SpatialOrder {
  private static final int ITERATIONS = 5;

  private SpatialOrder() {}

  /** The centroids' numbers, in that order. */
  public static int[] of(float[][] centroids, Kernels kernels) {
    Integer[] order = IntStream.range(0, centroids.length).boxed().toArray(Integer[]::new);
    halve(centroids, order, 0, order.length, kernels);
    return Arrays.stream(order).mapToInt(Integer::intValue).toArray();
  }

  /** Two-means with halves of equal size: sorts along the line from one mean to the other. */
  private static void halve(
      float[][] centroids, Integer[] order, int from, int to, Kernels kernels) {
    if (to - from < 4) {
      return;
    }
    int middle = (from + to) >>> 1;
    int size = centroids[0].length - 1;
    double[] along = new double[centroids.length];
    float[] line = new float[size];
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      double[] low = new double[size];
      double[] high = new double[size];
      for (int at = from; at < to; at++) {
        kernels.totals().add(centroids[order[at]], 0, at < middle ? low : high);
      }
      for (int i = 0; i < size; i++) {
        line[i] = (float) (high[i] / (to - middle) - low[i] / (middle - from));
      }
      for (int at = from; at < to; at++) {
        along[order[at]] = kernels.reductions().dot(centroids[order[at]], 0, line, 0, size);
      }
      Arrays.sort(order, from, to, Comparator.comparingDouble(centroid -> along[centroid]));
    }
    halve(centroids, order, from, middle, kernels);
    halve(centroids, order, middle, to, kernels);
  }
}
