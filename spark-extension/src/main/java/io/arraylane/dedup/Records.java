package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Short tuples of longs, such as pairs of rows, computed once into {@link StoredRows}. A retry
 * therefore gives the same ones, or fails. A record has at least two fields, of which the first is
 * its key and is not negative.
 *
 * @param rdd a partition for each bucket
 */
record Records(JavaRDD<long[]> rdd, long count) {
  /** About what a record takes in a task's memory. */
  static final int BYTES = 32;

  /** Chooses a record's bucket. */
  interface Router extends ToIntFunction<long[]>, Serializable {}

  /** Runs a job. */
  static Records store(JavaRDD<long[]> records, int width, int buckets, Router router) {
    StoredRows stored =
        storeRows(
            records.mapPartitions(
                input -> {
                  UnsafeRow row = StoredInput.rowOf(new byte[Long.BYTES * (1 + width)], width);
                  return Iterators.each(
                      input, each -> new Entry(router.applyAsInt(each), write(each, row)));
                }),
            width,
            buckets);
    return new Records(byBucket(stored).map(Records::read), stored.rows());
  }

  /**
   * Stores each record in the bucket of its key's remainder. For a row's position, that is its
   * task.
   */
  static Records byKey(JavaRDD<long[]> records, int width, int buckets) {
    return store(records, width, buckets, record -> (int) (record[0] % buckets));
  }

  static StoredRows storeRows(JavaRDD<Entry> entries, int columns, int buckets) {
    return StoredRows.write(
        entries.rdd(),
        columns,
        buckets,
        0,
        (partition, input, output) ->
            Iterators.each(
                input,
                entry -> {
                  output.addToChecksum(entry.row());
                  return entry;
                }));
  }

  static JavaRDD<UnsafeRow> byBucket(StoredRows stored) {
    return stored
        .scan(
            IntStream.range(0, stored.buckets())
                .mapToObj(bucket -> Slice.of(bucket, bucket + 1))
                .toList())
        .toJavaRDD();
  }

  /** By key, in a sort that spills. */
  static Iterator<long[]> sorted(Iterator<long[]> records, int width) {
    UnsafeRow row = StoredInput.rowOf(new byte[Long.BYTES * (1 + width)], width);
    return Iterators.each(
        RowSorter.byId(Iterators.each(records, each -> write(each, row)), width, null),
        Records::read);
  }

  /** The records whose key is not among the others'. Both are partitioned alike. */
  static JavaRDD<long[]> without(JavaRDD<long[]> records, JavaRDD<long[]> others) {
    return others.zipPartitions(
        records,
        (unwanted, all) -> {
          LongMap keys = LongMap.of(unwanted, 0);
          return Iterators.filter(all, record -> !keys.has(record[0]));
        });
  }

  /** The records of both, which are partitioned alike and stay so. */
  static JavaRDD<long[]> concat(JavaRDD<long[]> one, JavaRDD<long[]> other) {
    return one.zipPartitions(other, (first, second) -> Iterators.concat(first, () -> second));
  }

  private static UnsafeRow write(long[] record, UnsafeRow row) {
    for (int field = 0; field < row.numFields(); field++) {
      row.setLong(field, record[field]);
    }
    return row;
  }

  private static long[] read(UnsafeRow row) {
    long[] record = new long[row.numFields()];
    Arrays.setAll(record, row::getLong);
    return record;
  }
}
