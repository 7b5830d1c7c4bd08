package io.arraylane.shuffle;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.search.Hashing;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.storage.StorageLevel;

/**
 * Computes an operator's input once into {@link StoredRows}, and gives each row an id.
 *
 * <p>An id follows from the row's partition and its place there. So that a retry gives the same
 * ids, rows that arrive in no fixed order are sorted first. An input with a nondeterministic
 * expression is also kept on two executors' disks, from which a retry reads it. Any other change is
 * caught by the checksum.
 */
public final class StoredInput {
  // In a large shuffle, rows go to a bucket in runs, so that its blocks stay large.
  private static final int MAX_RUN = 1024;

  /** Looks at each row as it is stored. */
  public interface Inspector extends Serializable {
    /** The row's bucket, or a negative number for any. It may add to the counters. */
    int inspect(UnsafeRow row, long[] counters);
  }

  private StoredInput() {}

  /**
   * Rows are spread evenly over the buckets.
   *
   * @param rows what {@code plan} gives, each with a first column of BIGINT, which becomes its id
   */
  public static StoredRows write(SparkPlan plan, RDD<UnsafeRow> rows, int columns, int buckets) {
    return write(plan, rows, columns, buckets, 0, (row, counters) -> -1);
  }

  public static StoredRows write(
      SparkPlan plan,
      RDD<UnsafeRow> rows,
      int columns,
      int buckets,
      int counters,
      Inspector inspector) {
    RDD<UnsafeRow> ordered =
        Partitions.isUnordered(rows)
            ? Partitions.map(
                rows, UnsafeRow.class, (partition, input) -> RowSorter.byContent(input, columns))
            : rows;
    int partitions = rows.getNumPartitions();
    long run = Math.max(1, Math.min(MAX_RUN, (long) partitions * buckets / StoredRows.MAX_BLOCKS));
    return StoredRows.write(
        isDeterministic(plan) ? ordered : replicated(ordered, columns),
        columns,
        buckets,
        counters,
        (partition, input, output) -> {
          long[] count = {0};
          return Iterators.each(
              input,
              row -> {
                long place = count[0]++;
                int chosen = inspector.inspect(row, output.counters);
                int bucket =
                    chosen >= 0
                        ? chosen
                        : Hashing.part(place / run * partitions + partition, buckets);
                row.setLong(StoredRows.ID, (place * partitions + partition) * buckets + bucket);
                output.addToChecksum(row);
                return new Entry(bucket, row);
              });
        });
  }

  /** The bucket that holds the row of this id. */
  public static int bucketOf(long id, int buckets) {
    return (int) (id % buckets);
  }

  /** Spark's estimate, which ignores filters and takes a list for one element. Never relied on. */
  public static double estimatedBytes(SparkPlan plan) {
    return logicalPlan(plan)
        .map(logical -> logical.stats().sizeInBytes().toDouble())
        .orElse(Double.MAX_VALUE);
  }

  public static Optional<LogicalPlan> logicalPlan(SparkPlan plan) {
    return Scala.optional(plan.find(node -> node.logicalLink().isDefined()))
        .map(node -> node.logicalLink().get());
  }

  /** It also looks into finished stages, which Spark may have to run again. */
  public static boolean isDeterministic(SparkPlan plan) {
    List<SparkPlan> inputs = Scala.list(plan.children());
    if (plan instanceof QueryStageExec stage) {
      inputs.add(stage.plan());
    } else if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      inputs.add(adaptive.executedPlan());
    } else if (plan instanceof ReusedExchangeExec reused) {
      inputs.add(reused.child());
    }
    return plan.deterministic() && inputs.stream().allMatch(StoredInput::isDeterministic);
  }

  /** Spark drops the copies once the query is no longer referred to. */
  private static RDD<UnsafeRow> replicated(RDD<UnsafeRow> rows, int columns) {
    RDD<byte[]> kept =
        Partitions.map(
                rows,
                byte[].class,
                (partition, input) -> Iterators.each(input, row -> row.copy().getBytes()))
            .persist(
                rows.context().isLocal() ? StorageLevel.DISK_ONLY() : StorageLevel.DISK_ONLY_2());
    return Partitions.map(
        kept,
        UnsafeRow.class,
        (partition, input) -> Iterators.each(input, bytes -> rowOf(bytes, columns)));
  }

  /** A row over these bytes, which it does not copy. */
  public static UnsafeRow rowOf(byte[] bytes, int columns) {
    UnsafeRow row = new UnsafeRow(columns);
    row.pointTo(bytes, bytes.length);
    return row;
  }
}
