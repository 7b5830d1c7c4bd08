package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Reads several shuffles of like rows and equal buckets as one, sorted by id within each task. */
final class SortedShuffle {
  /** The order of rows that have the same id. */
  interface Ties extends Comparator<UnsafeRow>, Serializable {}

  private SortedShuffle() {}

  /** {@code ties} may be null, for any order. */
  static <T> RDD<T> read(
      List<StoredRows> stored,
      int columns,
      Ties ties,
      Cluster cluster,
      Class<T> output,
      StoredRows.Task<Iterator<UnsafeRow>, T> task) {
    int tasks = cluster.tasksFor(stored.stream().mapToDouble(StoredRows::bytes).sum());
    return StoredRows.tasks(
        stored.get(0).all().wholeBuckets(tasks),
        stored,
        output,
        slice ->
            task.run(
                RowSorter.byId(
                    Iterators.flatten(stored.iterator(), each -> each.open(slice)),
                    columns,
                    ties)));
  }
}
