package io.arraylane.join.cell;

import io.arraylane.join.plan.RowGroup;
import io.arraylane.join.run.StoredSide;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The rows of an approximate join at one level. Before the first shuffle, a region is a bucket of
 * keys, or all the rows. In a self-join the two sides are the same stored rows.
 *
 * @param groups the buckets and the size of each region
 * @param training for each region, the buckets of {@code rights} that hold a fair sample of it
 */
record Regions(StoredRows lefts, StoredRows rights, List<RowGroup> groups, List<Slice> training) {
  static Regions of(StoredSide left, StoredSide right) {
    List<RowGroup> groups = left.groupsWith(right);
    return new Regions(
        left.rows(), right.rows(), groups, groups.stream().map(RowGroup::right).toList());
  }

  /** Of routed rows: a bucket for each region, and on the right as many again for their samples. */
  static Regions of(StoredRows lefts, StoredRows rights, int count) {
    List<RowGroup> groups =
        IntStream.range(0, count)
            .mapToObj(region -> RowGroup.ofBucket(region, lefts, rights))
            .toList();
    return new Regions(
        lefts,
        rights,
        groups,
        IntStream.range(count, 2 * count)
            .mapToObj(bucket -> Slice.of(bucket, bucket + 1))
            .toList());
  }

  int count() {
    return groups.size();
  }
}
