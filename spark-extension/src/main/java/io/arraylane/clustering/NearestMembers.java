package io.arraylane.clustering;

import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.interop.Iterators;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Slice;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Shows that no cluster is empty without counting every row. Each task of the last step keeps the
 * row that was nearest to each centroid. One of those is nearly sure to belong to it still, so only
 * a few rows for each cluster need checking.
 */
final class NearestMembers {
  // Below so many multiplications, to count all the rows takes less time than these jobs.
  private static final double MIN_COUNTING_WORK = 5e9;
  private static final int MIN_ROWS_PER_CLUSTER = 6;
  // Among real embeddings, one row for each cluster left a few clusters in doubt.
  private static final int CHECKED_PER_CLUSTER = 4;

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
    int buckets =
        4 * setup.cluster().tasksFor(setup.bytes(CHECKED_PER_CLUSTER * (double) setup.k()));
    StoredVectors nearest =
        StoredVectors.write(
            last.centroids().ranges(1),
            List.of(partials),
            buckets,
            0,
            (task, range, counters) -> {
              Slice members =
                  Slice.of(groups + range.slice().fromBucket(), groups + range.slice().toBucket());
              Map<Long, Integer> seen = new HashMap<>();
              Iterator<StoredVector> few =
                  Iterators.filter(
                      partials.readInOrder(new Selection(members, 1)),
                      row -> seen.merge(row.id() / tasks, 1, Integer::sum) <= CHECKED_PER_CLUSTER);
              return Iterators.each(few, row -> row.inGroup(Hashing.part(row.id(), buckets)));
            });
    return LloydStep.count(last.centroids(), nearest).empty() == 0;
  }
}
