package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.search.Hashing;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** A row's number also tells its bucket, so that whoever has the number can find the row. */
final class Numbering {
  private Numbering() {}

  static int bucket(long number, int buckets) {
    return (int) (number % buckets);
  }

  /** Numbers the rows of one partition in turn. They must come in the same order on a retry. */
  static <R extends InternalRow> Iterator<R> inTurn(
      Iterator<R> rows, JoinSide side, int partition, int partitions, int buckets) {
    long[] count = {0};
    return Iterators.each(
        rows, row -> numbered(row, side, count[0]++ * partitions + partition, buckets));
  }

  /** Rows of one key share a bucket. Others are spread evenly. */
  static <R extends InternalRow> R numbered(R row, JoinSide side, long serial, int buckets) {
    UnsafeRow key = side.key(row);
    row.setLong(
        JoinSide.NUMBER,
        serial * buckets + Hashing.part(key == null ? serial : key.hashCode(), buckets));
    return row;
  }
}
