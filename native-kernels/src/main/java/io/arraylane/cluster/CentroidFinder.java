package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.List;

/** Finds the nearest centroids of points, on the tiled kernel. Not for use by two threads. */
public final class CentroidFinder {
  /** So many points at a time repay the reading of every centroid. */
  public static final int BATCH = 32 * Tiles.ROWS;

  // So many bytes of centroids stay in the second-level cache while a batch passes.
  private static final int CACHED_BYTES = 192 << 10;

  private final Tiles tiles;
  private final Panels panels;
  private final int depth;
  private final int centroidCount;
  private final float[][] group = new float[Tiles.ROWS][];
  private final float[] groupBars = new float[Tiles.ROWS];
  private final int[] hits = new int[Tiles.ROWS];
  private final float[] products;
  private final float[] noBars;

  /**
   * @param byProduct whether the nearest have the largest inner product, not the least distance
   */
  public CentroidFinder(float[][] centroids, boolean byProduct, Kernels kernels) {
    tiles = kernels.tiles();
    depth = centroids[0].length;
    centroidCount = centroids.length;
    panels = new Panels(tiles, depth);
    for (float[] centroid : centroids) {
      // The least distance has the largest p.c - |c|^2 / 2.
      float[] biased = centroid.clone();
      biased[depth - 1] =
          byProduct
              ? 0
              : (float) (-kernels.reductions().dot(centroid, 0, centroid, 0, depth - 1) / 2);
      panels.add(biased);
    }
    products = new float[Tiles.ROWS * tiles.width()];
    noBars = new float[tiles.width()];
    Arrays.fill(noBars, Float.NaN);
  }

  /** For each point, so many centroids, the nearest first. */
  public int[][] nearest(List<float[]> points, int count) {
    int[][] nearest = new int[points.size()][];
    for (int from = 0; from < points.size(); from += BATCH) {
      List<float[]> batch = points.subList(from, Math.min(points.size(), from + BATCH));
      Best[] best = new Best[batch.size()];
      Arrays.setAll(best, unused -> new Best(Math.min(count, centroidCount)));
      int cached = Math.max(1, CACHED_BYTES / Float.BYTES / depth / tiles.width());
      for (int panel = 0; panel < panels.panelCount(); panel += cached) {
        for (int first = 0; first < batch.size(); first += Tiles.ROWS) {
          meet(batch, best, first, panel, Math.min(panels.panelCount(), panel + cached));
        }
      }
      for (int at = 0; at < best.length; at++) {
        nearest[from + at] = best[at].inOrder();
      }
    }
    return nearest;
  }

  private void meet(List<float[]> batch, Best[] best, int first, int fromPanel, int toPanel) {
    int count = Math.min(Tiles.ROWS, batch.size() - first);
    for (int r = 0; r < Tiles.ROWS; r++) {
      group[r] = batch.get(first + Math.min(r, count - 1));
      groupBars[r] = r < count ? best[first + r].bar : Float.NaN;
    }
    int width = tiles.width();
    for (int panel = fromPanel; panel < toPanel; panel++) {
      tiles.multiply(panels.panel(panel), group, depth, products);
      if (tiles.findReaching(products, groupBars, noBars, hits)) {
        for (int r = 0; r < count; r++) {
          for (int lanes = hits[r]; lanes != 0; lanes &= lanes - 1) {
            int lane = Integer.numberOfTrailingZeros(lanes);
            best[first + r].add(products[r * width + lane], panel * width + lane);
          }
          groupBars[r] = best[first + r].bar;
        }
      }
    }
  }

  /** The best centroids of one point so far, among others that go once there are as many again. */
  private static final class Best {
    float bar = Float.NEGATIVE_INFINITY;

    // The product above the centroid's number, such that the best is the least.
    private final long[] entries;
    private int size;

    Best(int count) {
      entries = new long[2 * count];
    }

    void add(float product, int centroid) {
      entries[size++] = (long) sortable(Float.floatToIntBits(-product)) << Integer.SIZE | centroid;
      if (size == entries.length) {
        Arrays.sort(entries);
        size /= 2;
        bar = -Float.intBitsToFloat(sortable((int) (entries[size - 1] >> Integer.SIZE)));
      }
    }

    int[] inOrder() {
      Arrays.sort(entries, 0, size);
      int[] centroids = new int[entries.length / 2];
      Arrays.setAll(centroids, at -> (int) entries[at]);
      return centroids;
    }

    /** Makes a float's bits sort as it does, and back again. */
    private static int sortable(int bits) {
      return bits ^ (bits >> 31 >>> 1);
    }
  }
}
