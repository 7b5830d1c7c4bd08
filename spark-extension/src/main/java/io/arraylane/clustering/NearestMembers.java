package io.arraylane.clustering;

import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.interop.Iterators;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Slice;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Shows that no cluster is empty without counting every row. The row that was nearest to a centroid
 * in the last step is nearly sure to belong to it still, and only those k rows need checking.
 */
final class NearestMembers {
  // Below so many multiplications, to count all the rows takes less time than these jobs.
  private static final double MIN_COUNTING_WORK = 5e9;
  private static final int MIN_ROWS_PER_CLUSTER = 4;

  private NearestMembers() {}

  static boolean areWorthChecking(StoredVectors rows) {
    Setup setup = rows.setup();
    double count = (double) rows.count();
    return count >= (double) MIN_ROWS_PER_CLUSTER * setup.k()
        && count * setup.k() * setup.size()
            >= MIN_COUNTING_WORK * Math.min(1, setup.cluster().scale());
  }

  /** False proves nothing. The step must have kept its nearest members. */
  static boolean fillEveryCluster(LloydStep last) {
    StoredVectors partials = last.partials();
    Setup setup = partials.setup();
    int groups = last.centroids().groups().count();
    int tasks = partials.stored().partitions();
    int buckets = 4 * setup.cluster().tasksFor(setup.bytes(setup.k()));
    StoredVectors nearest =
        StoredVectors.write(
            last.centroids().ranges(1),
            List.of(partials),
            buckets,
            0,
            (task, range, counters) -> {
              Slice members =
                  Slice.of(groups + range.slice().fromBucket(), groups + range.slice().toBucket());
              Map<Long, StoredVector> best = new TreeMap<>();
              partials
                  .readInOrder(new Selection(members, 1))
                  .forEachRemaining(
                      row ->
                          best.merge(
                              row.id() / tasks,
                              row,
                              (one, other) -> other.distance() < one.distance() ? other : one));
              return Iterators.each(
                  best.values().iterator(), row -> row.inGroup(Hashing.part(row.id(), buckets)));
            });
    return LloydStep.count(last.centroids(), nearest).empty() == 0;
  }
}
