package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.search.Hashing;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

/**
 * Finds the large clusters of near-copies, whose pairs would be too many to list: a million rows
 * have half a trillion. A small sample shows whether there are any. If so, each sampled row that
 * survives a sampled duplicate becomes a pivot, and every row within the threshold of a pivot joins
 * the cluster of the nearest. This only saves work. No result depends on the sample.
 */
final class DenseClusters {
  // Listing so many pairs costs less than avoiding them: in all, or else for each row.
  private static final double CHEAP_PAIRS = 2e6;
  private static final double CHEAP_PAIRS_PER_ROW = 50;
  // With the root of the rows as its size, the sample has fewer pairs than the input has rows.
  private static final double MIN_SAMPLE = 1000;

  private DenseClusters() {}

  /** Each member of a cluster with its pivot. It is empty if all pairs are cheap to list. */
  static Optional<Records> members(OrderedRows rows, PairSearch search) {
    double count = (double) rows.count;
    double cheap = Math.max(CHEAP_PAIRS * rows.cluster.scale(), CHEAP_PAIRS_PER_ROW * count);
    if (count * (count - 1) / 2 <= cheap) {
      return Optional.empty();
    }
    double share = Math.min(1, Math.max(MIN_SAMPLE, Math.sqrt(count)) / count);
    Records sampled =
        search.among(rows.originals().filter(row -> Hashing.fraction(row[0]) < share));
    if ((double) sampled.count() / (share * share) <= cheap) {
      return Optional.empty();
    }
    JavaRDD<long[]> survivors =
        OrderedSweep.removed(List.of(sampled), rows.cluster, rows.tasks)
            .rdd()
            .map(row -> new long[] {row[1], 0});
    return Optional.of(
        search.nearest(rows.originals(), Records.byKey(survivors, 2, rows.tasks).rdd()));
  }

  /** All but the first so many members of each cluster. */
  static Records after(JavaRDD<long[]> members, long first, int tasks) {
    JavaRDD<long[]> later =
        Records.store(members, 2, tasks, member -> Hashing.part(member[1], tasks))
            .rdd()
            .mapPartitions(
                input -> {
                  LongMap seen = new LongMap();
                  return Iterators.filter(
                      Records.sorted(input, 2),
                      member -> {
                        long before = seen.get(member[1], 0);
                        seen.put(member[1], before + 1);
                        return before >= first;
                      });
                });
    return Records.byKey(later, 2, tasks);
  }
}
