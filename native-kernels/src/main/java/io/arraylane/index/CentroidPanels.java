package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;

/**
 * A range of centroids, laid out for the tile kernel. The last element of a centroid c is replaced
 * by -|c|²/2. A point p ends in 1, so their product is p·c - |c|²/2, and their squared distance is
 * |p|² minus twice that. It never changes, so threads can share it.
 */
public final class CentroidPanels {
  final Panels panels;
  final int first;

  /** Holds the centroids from {@code from} up to {@code to}, under those numbers. */
  public CentroidPanels(float[][] centroids, int from, int to, Kernels kernels) {
    int size = centroids[from].length - 1;
    first = from;
    panels = new Panels(kernels.tiles(), size + 1);
    float[] biased = new float[size + 1];
    for (int at = from; at < to; at++) {
      System.arraycopy(centroids[at], 0, biased, 0, size);
      biased[size] = (float) (-kernels.reductions().dot(biased, 0, biased, 0, size) / 2);
      panels.add(biased);
    }
  }
}
