package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Decides from the pairs of duplicates which rows are removed, as if it went through all the rows
 * in order: a row is removed if it is paired with an earlier row that is kept.
 *
 * <p>The positions are cut into ranges whose pairs fit a task, and each task goes through its range
 * in order. So a chain within a range is settled at once, however long it is. For a pair that
 * crosses ranges, the earlier row's task tells the later row's what it knows. This is repeated
 * until nothing is unknown, which takes at most a round for each range, and usually two or three.
 */
final class OrderedSweep {
  // The fields of a pair.
  private static final int LATER = 0;
  private static final int EARLIER = 1;
  private static final int COST = 2;
  private static final int STATE = 3;
  private static final int WIDTH = 4;

  // What is known of a row. For one that is removed, the position of its survivor stands here.
  private static final long KEPT = -1;
  private static final long UNKNOWN = -2;
  // In a pair: the same task decides on the earlier row.
  private static final long LOCAL = -3;

  private static final int SAMPLES_PER_RANGE = 20;

  private OrderedSweep() {}

  /**
   * Each removed row with its nearest earlier kept row, in the removed row's task.
   *
   * @param pairs of two positions, in either order, and their cost
   */
  static Records removed(List<Records> pairs, Cluster cluster, int tasks) {
    JavaRDD<long[]> all =
        pairs.stream()
            .map(Records::rdd)
            .reduce(JavaRDD::union)
            .orElseThrow()
            .map(
                pair ->
                    new long[] {
                      Math.max(pair[0], pair[1]), Math.min(pair[0], pair[1]), pair[COST], LOCAL
                    });
    long[] starts = rangeStarts(all, pairs.stream().mapToLong(Records::count).sum(), cluster);
    JavaRDD<long[]> local =
        byRange(
            all.filter(pair -> range(pair[LATER], starts) == range(pair[EARLIER], starts)),
            LATER,
            starts);
    JavaRDD<long[]> known =
        starts.length == 0 ? local : Records.concat(local, crossing(all, local, starts));
    return Records.byKey(
        known.mapPartitions(input -> Iterators.filter(sweep(input).entries(), row -> row[1] >= 0)),
        2,
        tasks);
  }

  /** The pairs that cross ranges and whose earlier row is kept, in the later row's range. */
  private static JavaRDD<long[]> crossing(
      JavaRDD<long[]> all, JavaRDD<long[]> local, long[] starts) {
    JavaRDD<long[]> outgoing =
        byRange(
            all.filter(pair -> range(pair[LATER], starts) != range(pair[EARLIER], starts)),
            EARLIER,
            starts);
    JavaRDD<long[]> incoming =
        byRange(outgoing.map(pair -> withState(pair, UNKNOWN)), LATER, starts);
    while (incoming.filter(pair -> pair[STATE] == UNKNOWN).count() > 0) {
      JavaRDD<long[]> told =
          Records.concat(local, incoming)
              .zipPartitions(
                  outgoing,
                  (own, others) -> {
                    LongMap states = sweep(own);
                    return Iterators.each(
                        others, pair -> withState(pair, states.get(pair[EARLIER], KEPT)));
                  });
      incoming = byRange(told.filter(pair -> pair[STATE] < 0), LATER, starts);
    }
    return incoming;
  }

  /** The state of each row that is the later one of a pair. Any other row of the range is kept. */
  private static LongMap sweep(Iterator<long[]> pairs) {
    LongMap states = new LongMap();
    double leastCost = 0;
    for (Iterator<long[]> sorted = Records.sorted(pairs, WIDTH); sorted.hasNext(); ) {
      long[] pair = sorted.next();
      long earlier = pair[STATE] == LOCAL ? states.get(pair[EARLIER], KEPT) : pair[STATE];
      long later = states.get(pair[LATER], KEPT);
      double cost = Double.longBitsToDouble(pair[COST]);
      if (earlier == KEPT
          && (later < 0 || cost < leastCost || (cost == leastCost && pair[EARLIER] < later))) {
        states.put(pair[LATER], pair[EARLIER]);
        leastCost = cost;
      } else if (earlier == UNKNOWN && later == KEPT) {
        states.put(pair[LATER], UNKNOWN);
      }
    }
    return states;
  }

  /** Where each range but the first starts. */
  private static long[] rangeStarts(JavaRDD<long[]> pairs, long count, Cluster cluster) {
    int ranges = Math.min(Cluster.MAX_BUCKETS, cluster.blocksFor((double) count * Records.BYTES));
    if (ranges == 1) {
      return new long[0];
    }
    double share = (double) ranges * SAMPLES_PER_RANGE / count;
    JavaRDD<Long> sampled =
        pairs
            .filter(pair -> Hashing.fraction(Hashing.mix(pair[LATER]) + pair[EARLIER]) < share)
            .map(pair -> pair[LATER]);
    long[] sample =
        Partitions.collect(sampled.rdd()).stream().mapToLong(Long::longValue).sorted().toArray();
    return IntStream.iterate(
            SAMPLES_PER_RANGE, at -> at < sample.length, at -> at + SAMPLES_PER_RANGE)
        .mapToLong(at -> sample[at])
        .distinct()
        .toArray();
  }

  private static int range(long position, long[] starts) {
    return Math.abs(Arrays.binarySearch(starts, position) + 1);
  }

  private static JavaRDD<long[]> byRange(JavaRDD<long[]> pairs, int field, long[] starts) {
    return Records.store(pairs, WIDTH, starts.length + 1, pair -> range(pair[field], starts)).rdd();
  }

  private static long[] withState(long[] pair, long state) {
    return new long[] {pair[LATER], pair[EARLIER], pair[COST], state};
  }
}
