package io.arraylane.clustering;

import io.arraylane.cluster.Dendrogram;
import io.arraylane.cluster.Mean;
import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Slice;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses the first centroids by merging a sample with Ward's method. That starts far nearer to a
 * good clustering than k-means++ does, so few of Lloyd's steps are needed.
 *
 * <p>Ward's method takes time for each pair of points, so it runs within groups of near points, a
 * task for each. The driver compares the tasks' merges, and keeps the cheapest of all. A first
 * round stops at twice the clusters, and a second has other groups, so that it can join what the
 * edge of a group had cut in two.
 */
final class Seeding {
  // The sample has from 8 to 32 rows for each cluster: as many as keep it within USUAL_SAMPLE.
  private static final int MIN_ROWS_PER_CLUSTER = 8;
  private static final int MAX_ROWS_PER_CLUSTER = 32;
  private static final int USUAL_SAMPLE = 1 << 15;

  // The mean size of a group. A task takes up to twice that, and larger groups are split at random.
  private static final int MIN_GROUP = 64;
  private static final int MAX_GROUP = 768;

  /** A group's points, and how to cut their tree into clusters numbered from {@code firstId}. */
  private record Cut(Selection points, Dendrogram tree, int clusters, int firstId)
      implements Serializable {}

  private Seeding() {}

  /** Exactly k centroids, numbered from 0, in random buckets. Some may be equal. */
  static StoredVectors seeds(StoredVectors rows) {
    Setup setup = rows.setup();
    long k = setup.k();
    int groupSize = (int) Math.max(MIN_GROUP, Math.min(MAX_GROUP, setup.rowsPerBlock() / 4));
    long wanted = Math.max(Math.max(MAX_ROWS_PER_CLUSTER * k, setup.cheapRows()), MIN_GROUP);
    StoredVectors points = rows;
    Selection selection =
        rows.sample((double) Math.max(MIN_ROWS_PER_CLUSTER * k, Math.min(USUAL_SAMPLE, wanted)));
    int round = 0;
    do {
      long count = points.count(selection);
      long target = count > Math.max(3 * k, 2L * groupSize) ? Math.max(2 * k, groupSize) : k;
      points = merge(points, selection, (int) target, groupSize, setup.options().seed() + round++);
      selection = points.all();
    } while (points.count() > k);
    return points;
  }

  private static StoredVectors merge(
      StoredVectors points, Selection selection, int target, int groupSize, long seed) {
    long count = points.count(selection);
    if (count <= 2L * groupSize) {
      return mergeWithin(points, List.of(selection), target);
    }
    Groups groups = Groups.train(points, selection, (int) (count / groupSize), seed);
    StoredVectors grouped = groups.store(points, selection);
    long[] sizes = grouped.stored().bucketRows();
    List<Selection> parts =
        IntStream.range(0, sizes.length)
            .mapToObj(
                group ->
                    Slice.of(group, group + 1)
                        .split((int) Math.ceil((double) sizes[group] / (2 * groupSize))))
            .flatMap(List::stream)
            .map(slice -> new Selection(slice, 1))
            .toList();
    return mergeWithin(grouped, parts, target);
  }

  private static StoredVectors mergeWithin(
      StoredVectors points, List<Selection> parts, int target) {
    Setup setup = points.setup();
    List<Dendrogram> trees =
        points.collect(parts, List.of(), Dendrogram.class, part -> tree(points.list(part), setup));
    int[] clusters = Dendrogram.allocate(trees, target);
    List<Cut> cuts = new ArrayList<>();
    for (int at = 0, firstId = 0; at < clusters.length; firstId += clusters[at++]) {
      cuts.add(new Cut(parts.get(at), trees.get(at), clusters[at], firstId));
    }
    int buckets = setup.cluster().tasksFor(setup.bytes(target));
    return StoredVectors.write(
        cuts,
        List.of(points),
        buckets,
        0,
        (task, cut, counters) ->
            means(points.list(cut.points), cut, buckets, target == setup.k(), setup));
  }

  private static Dendrogram tree(List<StoredVector> points, Setup setup) {
    return Dendrogram.of(
        points.stream().map(StoredVector::vector).toList(),
        points.stream().mapToLong(StoredVector::weight).toArray(),
        setup.kernels());
  }

  private static Iterator<StoredVector> means(
      List<StoredVector> points, Cut cut, int buckets, boolean areSeeds, Setup setup) {
    Mean[] means = new Mean[cut.clusters];
    Arrays.setAll(means, unused -> new Mean(setup.kernels()));
    int[] clusters = cut.tree.cut(cut.clusters);
    for (int at = 0; at < clusters.length; at++) {
      means[clusters[at]].add(points.get(at).vector(), points.get(at).weight());
    }
    return IntStream.range(0, means.length)
        .mapToObj(
            at -> {
              int id = cut.firstId + at;
              FlatVector mean = areSeeds ? setup.centroid(means[at].value()) : means[at].value();
              return new StoredVector(id, Hashing.part(id, buckets), mean, means[at].weight(), 0);
            })
        .iterator();
  }
}
