package io.arraylane.clustering;

import io.arraylane.cluster.Mean;
import io.arraylane.cluster.Member;
import io.arraylane.cluster.Vectors;
import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.interop.Iterators;
import io.arraylane.search.SearchRows;
import io.arraylane.shuffle.Slice;
import io.arraylane.vector.FlatVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * One step of Lloyd's algorithm, in two stages. The first assigns blocks of rows, and gives the
 * mean of each cluster's rows in each block. The second merges those into the new centroids.
 * Everything is added in the order of ids, so a retried task gives the same bits.
 *
 * @param centroids each has its number of rows as its weight
 * @param gain the share of the inertia that moving the centroids saved
 * @param empty how many clusters got no row. Their centroids stay where they were
 * @param partials what the first stage gave: a bucket of means for each group of centroids, and
 *     then a bucket for each group's {@link NearestMembers}
 */
record LloydStep(Centroids centroids, double gain, int empty, StoredVectors partials) {
  // A task takes about a minute for so many multiplications.
  private static final double MAX_TASK_WORK = 2e12;

  // Each merging task has counters of its own, as two of them hold the bits of a double.
  private static final int INERTIA = 0;
  private static final int SHIFT = 1;
  private static final int EMPTY = 2;
  private static final int COUNTERS = 3;

  /** Moves each centroid to the mean of its rows in the sample. */
  static LloydStep move(
      Centroids centroids, StoredVectors rows, Selection sample, boolean keepsNearest) {
    return run(centroids, rows, blocks(rows, sample, centroids.scoredPerRow()), true, keepsNearest);
  }

  /** Counts all the rows by their exactly nearest centroids, and moves none. */
  static LloydStep count(Centroids centroids, StoredVectors rows) {
    return run(centroids, rows, blocks(rows, rows.all(), rows.setup().k()), false, false);
  }

  /** A part for each task, where each row is scored against so many centroids. */
  static List<Selection> blocks(StoredVectors rows, Selection selection, double centroids) {
    Setup setup = rows.setup();
    double count = (double) rows.count(selection);
    double work = count * centroids * setup.size();
    // A small input is worth every core once it is a few tenths of a second's work.
    double byWork =
        Math.max(
            work / MAX_TASK_WORK, Math.min(setup.cluster().cores(), 200 * work / MAX_TASK_WORK));
    int tasks = Math.max((int) Math.ceil(byWork), setup.cluster().tasksFor(setup.bytes(count)));
    return rows.split(selection, setup.cluster().inWholeWaves(tasks));
  }

  private static LloydStep run(
      Centroids centroids,
      StoredVectors rows,
      List<Selection> blocks,
      boolean moves,
      boolean keepsNearest) {
    Setup setup = rows.setup();
    int tasks = blocks.size();
    int groups = centroids.groups().count();
    StoredVectors partials =
        StoredVectors.write(
            blocks,
            List.of(rows, centroids.vectors()),
            keepsNearest ? 2 * groups : groups,
            0,
            (task, selection, counters) -> {
              SearchRows<Integer> block = rows.block(selection);
              List<Member> members =
                  moves ? centroids.assignRoughly(block) : centroids.assignExactly(block);
              return Iterators.flatten(
                  byCluster(members).iterator(),
                  own -> {
                    Sum sum = new Sum(setup);
                    for (Member member : own) {
                      FlatVector row = moves ? block.embeddings().elements(member.row()) : null;
                      sum.add(row, 1, member.distance());
                    }
                    long id = (long) own.get(0).cluster() * tasks + task;
                    StoredVector mean =
                        new StoredVector(
                            id, own.get(0).group(), sum.mean(), sum.rows, sum.distance);
                    return (keepsNearest
                            ? List.of(mean, nearest(own, block, id, groups))
                            : List.of(mean))
                        .iterator();
                  });
            });
    double meanBytes =
        moves
            ? setup.bytes((double) partials.stored().rows(Slice.of(0, groups)))
            : (double) partials.stored().bytes();
    List<Selection> ranges = centroids.ranges(setup.cluster().tasksFor(meanBytes));
    StoredVectors merged =
        StoredVectors.write(
            ranges,
            List.of(partials, centroids.vectors()),
            groups,
            COUNTERS * ranges.size(),
            (task, range, counters) -> {
              Map<Long, Sum> sums = new HashMap<>();
              partials
                  .readInOrder(range)
                  .forEachRemaining(
                      part ->
                          sums.computeIfAbsent(part.id() / tasks, cluster -> new Sum(setup))
                              .add(part.vector(), part.weight(), part.distance()));
              Iterator<StoredVector> moved =
                  update(centroids.vectors().list(range), sums, setup, counters, COUNTERS * task);
              return centroids.groups().place(moved);
            });
    return summarize(centroids.movedTo(merged), merged.stored().counters(), partials);
  }

  private static StoredVector nearest(
      List<Member> members, SearchRows<Integer> block, long id, int groups) {
    Member nearest = Collections.min(members, Comparator.comparingDouble(Member::distance));
    return new StoredVector(
        id,
        groups + nearest.group(),
        block.embeddings().elements(nearest.row()),
        1,
        nearest.distance());
  }

  private static List<List<Member>> byCluster(List<Member> sorted) {
    List<List<Member>> clusters = new ArrayList<>();
    for (int from = 0, to = 0; from < sorted.size(); from = to) {
      while (to < sorted.size() && sorted.get(to).cluster() == sorted.get(from).cluster()) {
        to++;
      }
      clusters.add(sorted.subList(from, to));
    }
    return clusters;
  }

  private static Iterator<StoredVector> update(
      List<StoredVector> centroids, Map<Long, Sum> sums, Setup setup, long[] counters, int first) {
    List<StoredVector> updated = new ArrayList<>();
    double inertia = 0;
    double shift = 0;
    for (StoredVector old : centroids) {
      Sum sum = sums.containsKey(old.id()) ? sums.remove(old.id()) : new Sum(setup);
      FlatVector mean = sum.mean();
      FlatVector centroid = mean == null ? old.vector() : setup.centroid(mean);
      double moved = Vectors.distance(old.vector(), centroid, setup.kernels());
      inertia = Math.hypot(inertia, sum.distance);
      shift = Math.hypot(shift, Math.sqrt((double) sum.rows) * moved);
      counters[first + EMPTY] += sum.rows == 0 ? 1 : 0;
      updated.add(new StoredVector(old.id(), old.group(), centroid, sum.rows, sum.distance));
    }
    counters[first + INERTIA] = Double.doubleToLongBits(inertia);
    counters[first + SHIFT] = Double.doubleToLongBits(shift);
    return updated.iterator();
  }

  /** Moving a centroid by d to the mean of its n rows saves n d² of inertia. */
  private static LloydStep summarize(Centroids centroids, long[] counters, StoredVectors partials) {
    double inertia = 0;
    double shift = 0;
    int empty = 0;
    for (int first = 0; first < counters.length; first += COUNTERS) {
      inertia = Math.hypot(inertia, Double.longBitsToDouble(counters[first + INERTIA]));
      shift = Math.hypot(shift, Double.longBitsToDouble(counters[first + SHIFT]));
      empty += (int) counters[first + EMPTY];
    }
    return new LloydStep(
        centroids, inertia == 0 ? 0 : Math.pow(shift / inertia, 2), empty, partials);
  }

  /** Some rows of one cluster. Squared distances could overflow, so it keeps their sum's root. */
  private static final class Sum {
    private final Mean mean;
    private long rows;
    private double distance;

    Sum(Setup setup) {
      mean = new Mean(setup.kernels());
    }

    void add(FlatVector vector, long weight, double itsDistance) {
      if (vector != null) {
        mean.add(vector, weight);
      }
      rows += weight;
      distance = Math.hypot(distance, itsDistance);
    }

    /** Null if no vector was added. */
    FlatVector mean() {
      return mean.weight() == 0 ? null : mean.value();
    }
  }
}
