package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Finds the cells of points. A point's result does not depend on the other points, but lists of a
 * thousand or more are fastest. Not for use by two threads.
 */
public final class Router {
  private static final int BATCH = 2048;
  private static final int MAX_CACHED_GAPS = 1 << 19;

  private final float[][] centroids;
  private final Partitioner.Layout layout;
  private final int searchedGroups;
  private final CentroidSearch cellSearch;
  private final CentroidSearch groupSearch;
  private final Reductions sums;

  // Distances between centroids. Each pair has one slot, which other pairs may take over.
  private long[] cachedGaps;

  Router(
      float[][] centroids,
      float[][] groupCentroids,
      Partitioner.Layout layout,
      int searchedGroups,
      Kernels kernels) {
    this.centroids = centroids;
    this.layout = layout;
    this.searchedGroups = searchedGroups;
    cellSearch = new CentroidSearch(centroids, kernels);
    groupSearch = new CentroidSearch(groupCentroids, kernels);
    sums = kernels.reductions();
  }

  /** The cell of each point, which is also the first of its {@link #probes}. */
  public int[] nearest(List<float[]> points) {
    int[] cells = new int[points.size()];
    search(points, 1, at -> cells[at] = cellSearch.nearest(at % BATCH));
    return cells;
  }

  /** For each point, up to {@code most} of its nearest cells. */
  public Probes[] probes(List<float[]> points, int most) {
    int wanted = Math.min(most, centroids.length);
    Probes[] probes = new Probes[points.size()];
    int[] cells = new int[wanted];
    float[] squares = new float[wanted];
    long[] order = new long[wanted];
    search(
        points,
        wanted,
        at -> {
          int count = cellSearch.nearest(at % BATCH, cells, squares);
          probes[at] = byWall(cells, squares, count, order);
        });
    return probes;
  }

  /** How many pairs of a point and a centroid this router has scored. */
  public long pairs() {
    return cellSearch.pairs() + groupSearch.pairs();
  }

  private void search(List<float[]> points, int most, IntConsumer onResult) {
    for (int from = 0; from < points.size(); from += BATCH) {
      List<float[]> batch = points.subList(from, Math.min(from + BATCH, points.size()));
      cellSearch.start(batch, most);
      if (layout.cells().size() <= searchedGroups) {
        layout.cells().forEach(cellSearch::scan);
      } else {
        scanNearestGroups(batch);
      }
      for (int at = 0; at < batch.size(); at++) {
        onResult.accept(from + at);
      }
    }
  }

  private void scanNearestGroups(List<float[]> batch) {
    groupSearch.start(batch, searchedGroups);
    groupSearch.scan(layout.groups());
    int[][] groups = new int[batch.size()][searchedGroups];
    float[] squares = new float[searchedGroups];
    for (int point = 0; point < batch.size(); point++) {
      groupSearch.nearest(point, groups[point], squares);
    }
    cellSearch.scan(layout.cells(), groups);
  }

  private Probes byWall(int[] cells, float[] squares, int count, long[] order) {
    order[0] = SmallestKeys.key(0, cells[0]);
    for (int at = 1; at < count; at++) {
      float gap = gap(cells[0], cells[at]);
      float wall = gap > 0 ? Math.max(0, squares[at] - squares[0]) / (2 * gap) : 0;
      order[at] = SmallestKeys.key(wall, cells[at]);
    }
    Arrays.sort(order, 1, count);
    Probes probes = new Probes(new int[count], new float[count], (float) Math.sqrt(squares[0]));
    for (int at = 0; at < count; at++) {
      probes.cells()[at] = SmallestKeys.number(order[at]);
      probes.walls()[at] = SmallestKeys.value(order[at]);
    }
    return probes;
  }

  private float gap(int cell, int other) {
    if (cachedGaps == null) {
      long pairCount = (long) centroids.length * centroids.length;
      cachedGaps = new long[(int) Math.min(pairCount, MAX_CACHED_GAPS)];
    }
    long pair = (long) cell * centroids.length + other;
    int slot = (int) (pair % MAX_CACHED_GAPS);
    int tag = (int) (pair / MAX_CACHED_GAPS) + 1;
    if (SmallestKeys.number(cachedGaps[slot]) != tag) {
      float[] centroid = centroids[cell];
      double square = sums.squaredDistance(centroid, 0, centroids[other], 0, centroid.length - 1);
      cachedGaps[slot] = SmallestKeys.key((float) Math.sqrt(square), tag);
    }
    return SmallestKeys.value(cachedGaps[slot]);
  }
}
