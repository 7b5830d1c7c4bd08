package io.arraylane.join.plan;

import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;

/**
 * Buckets of left rows that can match only the right rows of certain buckets.
 *
 * @param pairs how many of their pairs are to be scored, if each is scored in both directions
 */
public record RowGroup(Slice left, Slice right, long leftRows, long rightRows, double pairs) {
  public static RowGroup ofAll(SideSize left, SideSize right) {
    return new RowGroup(
        Slice.of(0, left.buckets()),
        Slice.of(0, right.buckets()),
        left.rows(),
        right.rows(),
        (double) left.rows() * (double) right.rows());
  }

  /** The rows of one bucket of each side. */
  public static RowGroup ofBucket(int bucket, StoredRows lefts, StoredRows rights) {
    Slice slice = Slice.of(bucket, bucket + 1);
    return new RowGroup(
        slice,
        slice,
        lefts.rows(slice),
        rights.rows(slice),
        (double) lefts.rows(slice) * (double) rights.rows(slice));
  }

  /** With the group of the next buckets. */
  RowGroup plus(RowGroup next) {
    return new RowGroup(
        Slice.of(left.fromBucket(), next.left.toBucket()),
        Slice.of(right.fromBucket(), next.right.toBucket()),
        leftRows + next.leftRows,
        rightRows + next.rightRows,
        pairs + next.pairs);
  }
}
