package io.arraylane.clustering;

import io.arraylane.cluster.Assignment;
import io.arraylane.cluster.Member;
import io.arraylane.cluster.RoughAssignment;
import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.index.Partitioner;
import io.arraylane.interop.Partitions;
import io.arraylane.search.SearchRows;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * The centroids of one step, stored by group. They never go to the driver, and a task reads them a
 * block at a time, so their number is not limited by any one heap.
 *
 * @param pairs counts the pairs of a row and a centroid that are scored
 */
record Centroids(StoredVectors vectors, Groups groups, SQLMetric pairs) implements Serializable {
  // While training, a row is scored against the centroids of so many groups.
  private static final int TRAINING_PROBES = 4;

  // From here on, an exact search saves more by starting from a near centroid than finding one
  // costs.
  private static final int MIN_CLUSTERS_FOR_HEAD_START = 4096;
  private static final int MIN_SIZE_FOR_HEAD_START = 64;

  /** Sorts the seeds into groups. */
  static Centroids of(StoredVectors seeds, SQLMetric pairs) {
    Setup setup = seeds.setup();
    int count = Math.max(Partitioner.groupsFor(setup.k()), 4 * blocks(setup) - 3);
    Groups groups =
        Groups.train(seeds, seeds.all(), Math.min(count, setup.k()), setup.options().seed());
    boolean isInPlace = groups.grouping() == null && seeds.stored().buckets() == 1;
    return new Centroids(isInPlace ? seeds : groups.store(seeds, seeds.all()), groups, pairs);
  }

  /** In how many parts a task reads the centroids. The rows take the rest of its memory. */
  private static int blocks(Setup setup) {
    return setup.cluster().blocksFor(2 * setup.bytes(setup.k()));
  }

  Centroids movedTo(StoredVectors moved) {
    return new Centroids(moved, groups, pairs);
  }

  /** Ranges of whole groups that each fit a task, and at least so many if there are the groups. */
  List<Selection> ranges(int count) {
    int wanted = Math.max(count, blocks(vectors.setup()));
    return vectors.split(vectors.all(), Math.min(wanted, groups.count()));
  }

  /** About how many centroids {@link #assignRoughly} scores for each row. */
  double scoredPerRow() {
    int k = vectors.setup().k();
    return isFlat() ? k : Math.min(k, (double) k * TRAINING_PROBES / groups.count());
  }

  private boolean isFlat() {
    return groups.grouping() == null || vectors.setup().k() <= Partitioner.MAX_FLAT_CELLS;
  }

  // What follows runs in a task.

  /** Where there are many centroids, only those of a row's nearest groups are scored. */
  List<Member> assignRoughly(SearchRows<Integer> rows) {
    return isFlat() ? assignExactly(rows) : assignAmongNearGroups(rows, TRAINING_PROBES);
  }

  List<Member> assignExactly(SearchRows<Integer> rows) {
    Setup setup = vectors.setup();
    Assignment assignment = new Assignment(rows, setup.precision(), setup.kernels());
    if (setup.k() >= MIN_CLUSTERS_FOR_HEAD_START && setup.size() >= MIN_SIZE_FOR_HEAD_START) {
      assignment.startFrom(assignAmongNearGroups(rows, 1));
    }
    ranges(1).forEach(range -> assignment.scan(vectors.block(range), Partitions::checkCancelled));
    pairs.add(assignment.pairs());
    return assignment.members();
  }

  private List<Member> assignAmongNearGroups(SearchRows<Integer> rows, int probes) {
    RoughAssignment assignment =
        new RoughAssignment(rows, groups.grouping().value(), probes, vectors.setup().kernels());
    ranges(1).forEach(range -> assignment.scan(vectors.block(range), Partitions::checkCancelled));
    pairs.add(assignment.pairs());
    return assignment.members();
  }
}
