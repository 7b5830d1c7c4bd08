package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Divides the points of a {@link Space} into cells of about equal size, each around a centroid.
 *
 * <p>With up to {@value #MAX_FLAT_CELLS} cells, a point belongs to its nearest centroid. With more,
 * the cells form groups, which have centroids too, and a point takes the nearest cell of its few
 * nearest groups. That costs about the root of the number of cells, and now and then misses the
 * nearest cell of all. The cells of a group have consecutive numbers.
 */
public final class Partitioner implements Serializable {
  private static final long serialVersionUID = 1L;

  /** {@link #train} uses at most so many points of its sample for each cell. */
  public static final int POINTS_PER_CELL = 64;

  public static final int MAX_FLAT_CELLS = 512;

  // Smaller groups would leave too much of the tile kernel's panels empty.
  private static final int MIN_CELLS_PER_GROUP = 56;
  private static final int POINTS_PER_GROUP = 256;
  private static final int SEARCHED_GROUPS = 8;
  private static final int MANY_DIMENSIONS = 24;

  /** The centroids of the groups, and those of each group's cells, ready for the tile kernel. */
  record Layout(Kernels kernels, CentroidPanels groups, List<CentroidPanels> cells) {}

  /** Compares points by their elements. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Distinct(float[] point) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Distinct that && Arrays.equals(point, that.point);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(point);
    }
  }

  private final float[][] centroids;
  private final float[][] groupCentroids;

  // The first cell of each group, and then the number of cells.
  private final int[] groupStarts;

  // As large as the centroids, so the routers of one JVM share it.
  private transient Layout layout;

  private Partitioner(float[][] centroids, float[][] groupCentroids, int[] groupStarts) {
    this.centroids = centroids;
    this.groupCentroids = groupCentroids;
    this.groupStarts = groupStarts;
  }

  /** Has one cell for each of these centroids, and always finds the nearest. */
  public static Partitioner flat(float[][] centroids) {
    return new Partitioner(
        centroids, new float[][] {centroids[0]}, new int[] {0, centroids.length});
  }

  /**
   * Trains on a sample of at least one point. The same arguments give the same cells. Copies of a
   * point count once, as no cell can divide them, so there may be fewer cells than were asked for.
   */
  public static Partitioner train(List<float[]> points, int cells, long seed, Kernels kernels) {
    return train(points, cells, seed, false, kernels);
  }

  /**
   * The same, for points that will each be put in several cells. In many dimensions, a centroid
   * near the mean of all points is nearly every point's second nearest, and its cell would hold
   * them all. So there, all centroids are kept equally far from that mean.
   */
  public static Partitioner trainForOverlap(
      List<float[]> points, int cells, long seed, Kernels kernels) {
    return train(
        points,
        cells,
        seed,
        points.stream().anyMatch(point -> point.length > MANY_DIMENSIONS),
        kernels);
  }

  private static Partitioner train(
      List<float[]> points, int cells, long seed, boolean onSphere, Kernels kernels) {
    if (points.isEmpty() || cells < 1) {
      throw new IllegalArgumentException(
          "Cannot make %d cells from %d points".formatted(cells, points.size()));
    }
    List<float[]> shuffled = new ArrayList<>(points);
    Collections.shuffle(shuffled, new Random(seed));
    List<float[]> sample =
        shuffled.stream()
            .map(Distinct::new)
            .distinct()
            .limit(onSphere ? Long.MAX_VALUE : (long) POINTS_PER_CELL * cells)
            .map(Distinct::point)
            .toList();
    int count = Math.min(cells, sample.size());
    UnaryOperator<float[]> place =
        onSphere ? BalancedKMeans.ontoSphere(sample, kernels) : UnaryOperator.identity();
    return groupsFor(count) == 1
        ? flat(BalancedKMeans.centroids(sample, count, place, kernels))
        : inGroups(sample, count, place, kernels);
  }

  /** How many groups make a search among so many centroids cheapest. */
  public static int groupsFor(int cells) {
    return cells <= MAX_FLAT_CELLS
        ? 1
        : (int) Math.min(Math.sqrt(cells), (double) cells / MIN_CELLS_PER_GROUP);
  }

  private static Partitioner inGroups(
      List<float[]> sample, int cells, UnaryOperator<float[]> place, Kernels kernels) {
    int groupCount = groupsFor(cells);
    float[][] groups =
        BalancedKMeans.centroids(
            sample.subList(0, Math.min(sample.size(), POINTS_PER_GROUP * groupCount)),
            groupCount,
            place,
            kernels);
    Buckets members = BalancedKMeans.assign(sample, groups, kernels);
    List<float[]> centroids = new ArrayList<>();
    List<float[]> usedGroups = new ArrayList<>();
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int group = 0; group < groups.length; group++) {
      // Each group gets cells in proportion to its points.
      int share = (int) ((long) cells * members.end(group) / sample.size()) - centroids.size();
      if (share > 0 && members.size(group) > 0) {
        Collections.addAll(
            centroids,
            BalancedKMeans.centroids(members.select(group, sample), share, place, kernels));
        usedGroups.add(groups[group]);
        starts.add(centroids.size());
      }
    }
    return new Partitioner(
        centroids.toArray(float[][]::new),
        usedGroups.toArray(float[][]::new),
        starts.build().toArray());
  }

  public int cells() {
    return centroids.length;
  }

  /** A point of the space. The caller must not change it. */
  public float[] centroid(int cell) {
    return centroids[cell];
  }

  /**
   * Moves each centroid to the mean of its points, and leaves out the cells that have fewer than
   * {@code least}. One cell must have so many.
   */
  Partitioner withMeansOf(List<float[]> points, int least, Kernels kernels) {
    Buckets members = Buckets.of(router(kernels).nearest(points), cells());
    List<float[]> cells = new ArrayList<>();
    List<float[]> groups = new ArrayList<>();
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int group = 0; group < groupCentroids.length; group++) {
      List<float[]> means =
          IntStream.range(groupStarts[group], groupStarts[group + 1])
              .filter(cell -> members.size(cell) >= least)
              .mapToObj(cell -> BalancedKMeans.mean(points, members, cell, kernels))
              .toList();
      if (cells.addAll(means)) {
        groups.add(BalancedKMeans.mean(means, Buckets.of(new int[means.size()], 1), 0, kernels));
        starts.add(cells.size());
      }
    }
    return new Partitioner(
        cells.toArray(float[][]::new), groups.toArray(float[][]::new), starts.build().toArray());
  }

  /** In the stored format of an index. */
  void write(DataOutput out) throws IOException {
    out.writeInt(groupCentroids.length);
    for (int start : groupStarts) {
      out.writeInt(start);
    }
    for (float[][] points : List.of(groupCentroids, centroids)) {
      for (float[] point : points) {
        for (int i = 0; i < point.length - 1; i++) {
          out.writeFloat(point[i]);
        }
      }
    }
  }

  static Partitioner read(DataInput in, int size) throws IOException {
    int[] starts = new int[in.readInt() + 1];
    for (int group = 0; group < starts.length; group++) {
      starts[group] = in.readInt();
    }
    float[][] groups = new float[starts.length - 1][size + 1];
    float[][] cells = new float[starts[groups.length]][size + 1];
    for (float[][] points : List.of(groups, cells)) {
      for (float[] point : points) {
        for (int i = 0; i < size; i++) {
          point[i] = in.readFloat();
        }
        point[size] = 1;
      }
    }
    return new Partitioner(cells, groups, starts);
  }

  /** For one thread. */
  public Router router(Kernels kernels) {
    return new Router(centroids, groupCentroids, layout(kernels), SEARCHED_GROUPS, kernels);
  }

  private synchronized Layout layout(Kernels kernels) {
    if (layout == null || layout.kernels() != kernels) {
      layout =
          new Layout(
              kernels,
              new CentroidPanels(groupCentroids, 0, groupCentroids.length, kernels),
              IntStream.range(0, groupCentroids.length)
                  .mapToObj(
                      group ->
                          new CentroidPanels(
                              centroids, groupStarts[group], groupStarts[group + 1], kernels))
                  .toList());
    }
    return layout;
  }
}
