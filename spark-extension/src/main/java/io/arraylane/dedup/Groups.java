package io.arraylane.dedup;

import io.arraylane.interop.Partitions;
import io.arraylane.search.Hashing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;

/**
 * The connected components of the duplicates. A copy is connected to its first, and a member of one
 * of the {@link DenseClusters} to its pivot, so no two rows of one cluster need to be compared.
 */
final class Groups {
  private static final int SAMPLED_MEMBERS = 16;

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

    Map<Long, Long> sizes = sizes(members);
    Map<Long, Long> roots = connectSamples(members, sizes);
    connectAll(
        members.rdd().map(row -> new long[] {row[0], roots.getOrDefault(row[1], row[1])}),
        sizes.keySet().stream()
            .filter(pivot -> !roots.containsKey(pivot))
            .mapToLong(Long::longValue)
            .sorted()
            .toArray());
  }

  /**
   * A cloud that is wider than the threshold is cut into many clusters, with very many pairs
   * between neighbouring ones. One pair would connect two, and a few members of each usually have
   * it. Returns each pivot that this connects to a lesser one, with the least of those.
   */
  private Map<Long, Long> connectSamples(Records members, Map<Long, Long> sizes) {
    if (sizes.size() < 2) {
      return new HashMap<>();
    }
    JavaRDD<long[]> sample =
        members
            .rdd()
            .filter(row -> Hashing.fraction(~row[0]) * sizes.get(row[1]) < SAMPLED_MEMBERS);
    Records links = search.amongLabels(sample);
    Records roots = Components.roots(links.rdd(), links.count(), rows.cluster, 1);
    edges.add(roots);
    return collect(roots.rdd());
  }

  /** Compares all members of different clusters. The pivots are sorted. */
  private void connectAll(JavaRDD<long[]> members, long[] pivots) {
    // Two clusters meet once: at the highest bit in which their numbers differ.
    JavaRDD<long[]> numbered =
        members.map(member -> new long[] {member[0], Arrays.binarySearch(pivots, member[1])});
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

  /** Each pivot with its number of members. Pivots are fewer than the sample they came from. */
  private static Map<Long, Long> sizes(Records members) {
    JavaRDD<long[]> ofTasks =
        members.rdd().map(member -> new long[] {member[1], 1}).mapPartitions(Groups::sumByKey);
    return collect(Records.byKey(ofTasks, 2, 1).rdd().mapPartitions(Groups::sumByKey));
  }

  private static Iterator<long[]> sumByKey(Iterator<long[]> records) {
    LongMap sums = new LongMap();
    records.forEachRemaining(record -> sums.put(record[0], sums.get(record[0], 0) + record[1]));
    return sums.entries();
  }

  private static Map<Long, Long> collect(JavaRDD<long[]> records) {
    return Partitions.collect(records.rdd()).stream()
        .collect(Collectors.toMap(record -> record[0], record -> record[1]));
  }
}
