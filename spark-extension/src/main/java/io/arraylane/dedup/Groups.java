package io.arraylane.dedup;

import io.arraylane.interop.Partitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * The connected components of the duplicates. A copy is connected to its first, and a member of one
 * of the {@link DenseClusters} to its pivot, so no two rows of one cluster need to be compared.
 */
final class Groups {
  private final OrderedRows rows;
  private final PairSearch search;
  private final List<Records> edges = new ArrayList<>();

  private Groups(OrderedRows rows, PairSearch search) {
    this.rows = rows;
    this.search = search;
  }

  /** Each row with the earliest row of its component. */
  static JavaRDD<long[]> of(OrderedRows rows, PairSearch search) {
    return new Groups(rows, search).find();
  }

  private JavaRDD<long[]> find() {
    edges.add(new Records(rows.copies(), rows.copies().count()));
    DenseClusters.members(rows, search)
        .ifPresentOrElse(this::connectAround, () -> edges.add(search.among(rows.originals())));
    Records roots =
        Components.roots(
            edges.stream().map(Records::rdd).reduce(JavaRDD::union).orElseThrow(),
            edges.stream().mapToLong(Records::count).sum(),
            rows.cluster,
            rows.tasks);
    return Records.concat(
        roots.rdd(),
        Records.without(rows.all(), roots.rdd()).map(row -> new long[] {row[0], row[0]}));
  }

  private void connectAround(Records members) {
    edges.add(members);
    JavaRDD<long[]> others = Records.without(rows.originals(), members.rdd());
    edges.add(search.among(others));
    edges.add(
        search.betweenLabels(
            others.map(row -> new long[] {row[0], row[0]}), members.rdd(), Long.SIZE));

    // Two clusters meet once: at the highest bit in which their numbers differ.
    long[] pivots = pivots(members);
    JavaRDD<long[]> numbered =
        members.rdd().map(member -> new long[] {member[0], Arrays.binarySearch(pivots, member[1])});
    for (int bit = 0; 1 << bit < pivots.length; bit++) {
      long mask = 1L << bit;
      Records found =
          search.betweenLabels(
              numbered.filter(member -> (member[1] & mask) != 0),
              numbered.filter(member -> (member[1] & mask) == 0),
              bit + 1);
      edges.add(
          new Records(
              found.rdd().map(pair -> new long[] {pivots[(int) pair[0]], pivots[(int) pair[1]]}),
              found.count()));
    }
  }

  /** They are fewer than the sample that they came from. */
  private static long[] pivots(Records members) {
    JavaRDD<long[]> ofTasks =
        members.rdd().map(member -> new long[] {member[1], 0}).mapPartitions(Groups::distinct);
    return Partitions.collect(
            Records.byKey(ofTasks, 2, 1).rdd().mapPartitions(Groups::distinct).rdd())
        .stream()
        .mapToLong(pivot -> pivot[0])
        .sorted()
        .toArray();
  }

  private static Iterator<long[]> distinct(Iterator<long[]> records) {
    return LongMap.of(records, 1).entries();
  }
}
