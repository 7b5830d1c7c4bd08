package io.arraylane.vectorindex.table;

import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.shuffle.Cluster;
import io.arraylane.vectorindex.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A table's own scan, with its deletes, filters and projections, of which a task may read any
 * split. Nothing but narrow operators lies above the scan, and those hand a partition down as it
 * is.
 */
public final class SplitScan implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long MAX_TASK_BYTES = 256 << 20;
  private static final long MIN_TASK_BYTES = 4 << 20;

  private final RDD<InternalRow> rows;
  private final transient List<TableSplit> splits;

  SplitScan(RDD<InternalRow> rows, List<TableSplit> splits) {
    this.rows = rows;
    this.splits = splits;
  }

  /** Each partition counts as a file of its own, which no index covers. */
  public static SplitScan ofUnknownFiles(RDD<InternalRow> rows) {
    return new SplitScan(
        rows,
        Arrays.stream(rows.partitions())
            .map(
                each ->
                    new TableSplit(
                        new DataFile("", each.index(), 0), "", "", 0, MAX_TASK_BYTES, each))
            .toList());
  }

  /** On the driver. */
  public List<TableSplit> splits() {
    return splits;
  }

  /** In a task. Each row lasts until the next. */
  public Iterator<InternalRow> read(TableSplit split) {
    return Scala.iterator(rows.iterator(split.partition(), TaskContext.get()));
  }

  /** At least the wanted rows. The reader may leave out others, and their pages. */
  public Iterator<InternalRow> read(TableSplit split, WantedRows wanted) {
    return wanted.isNone()
        ? Collections.emptyIterator()
        : wanted.during(
            () -> {
              Iterator<InternalRow> some = read(split);
              // This opens the file.
              return some.hasNext() ? some : Collections.<InternalRow>emptyIterator();
            });
  }

  /** Consecutive items in groups, each of which makes a task. */
  public static <T> List<ArrayList<T>> pack(
      List<T> items, ToLongFunction<T> bytes, Cluster cluster) {
    long total = items.stream().mapToLong(bytes).sum();
    double most = Math.min(MAX_TASK_BYTES, Math.max(MIN_TASK_BYTES, total / cluster.cores()));
    List<ArrayList<T>> groups = new ArrayList<>();
    double filled = Double.POSITIVE_INFINITY;
    for (T item : items) {
      if (filled + bytes.applyAsLong(item) / 2.0 > most * Math.min(1, cluster.scale())) {
        groups.add(new ArrayList<>());
        filled = 0;
      }
      groups.get(groups.size() - 1).add(item);
      filled += (double) bytes.applyAsLong(item);
    }
    return groups;
  }
}
