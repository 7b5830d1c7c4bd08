package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.List;

/** Meets points with centroids, on the tiled kernel. Not for use by two threads. */
public final class CentroidFinder {
  /** So many points at a time repay the reading of every centroid. */
  public static final int BATCH = 32 * Tiles.ROWS;

  // So many bytes of centroids stay in the second-level cache while a batch passes.
  private static final int CACHED_BYTES = 192 << 10;

  /** Takes the products of the points from {@code first} with the centroids from {@code from}. */
  private interface TileUse {
    void accept(int first, int count, int from);
  }

  private final Tiles tiles;
  private final Panels panels;
  private final int depth;
  private final int centroidCount;
  private final float[][] group = new float[Tiles.ROWS][];
  private final float[] products;
  private final float[][] merits = new float[BATCH][];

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
  }

  /** The nearest centroid of each point; of a tie, the first. */
  public int[] nearest(List<float[]> points) {
    int width = tiles.width();
    int[] nearest = new int[points.size()];
    float[] best = new float[points.size() + Tiles.ROWS];
    Arrays.fill(best, Float.NEGATIVE_INFINITY);
    float[] bars = new float[Tiles.ROWS];
    float[] noBars = new float[width];
    Arrays.fill(noBars, Float.NaN);
    int[] hits = new int[Tiles.ROWS];
    sweep(
        points,
        (first, count, from) -> {
          System.arraycopy(best, first, bars, 0, Tiles.ROWS);
          tiles.findReaching(products, bars, noBars, hits);
          for (int r = 0; r < count; r++) {
            for (int lanes = hits[r]; lanes != 0; lanes &= lanes - 1) {
              int lane = Integer.numberOfTrailingZeros(lanes);
              if (products[r * width + lane] > best[first + r]) {
                best[first + r] = products[r * width + lane];
                nearest[first + r] = from + lane;
              }
            }
          }
        });
    return nearest;
  }

  /**
   * For each of at most {@link #BATCH} points, a number for each centroid that is larger for a
   * nearer one. Valid until the next call.
   */
  public float[][] merits(List<float[]> points) {
    int width = tiles.width();
    for (int at = 0; at < points.size(); at++) {
      merits[at] = merits[at] == null ? new float[centroidCount] : merits[at];
    }
    sweep(
        points,
        (first, count, from) -> {
          for (int r = 0; r < count; r++) {
            System.arraycopy(
                products,
                r * width,
                merits[first + r],
                from,
                Math.min(width, centroidCount - from));
          }
        });
    return merits;
  }

  private void sweep(List<float[]> points, TileUse use) {
    int cached = Math.max(1, CACHED_BYTES / Float.BYTES / depth / tiles.width());
    for (int start = 0; start < panels.panelCount(); start += cached) {
      for (int first = 0; first < points.size(); first += Tiles.ROWS) {
        int count = Math.min(Tiles.ROWS, points.size() - first);
        for (int r = 0; r < Tiles.ROWS; r++) {
          group[r] = points.get(first + Math.min(r, count - 1));
        }
        for (int panel = start; panel < Math.min(panels.panelCount(), start + cached); panel++) {
          tiles.multiply(panels.panel(panel), group, depth, products);
          use.accept(first, count, panel * tiles.width());
        }
      }
    }
  }
}
