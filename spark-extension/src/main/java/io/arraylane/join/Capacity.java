package io.arraylane.join;

import io.arraylane.config.Settings;
import org.apache.spark.SparkContext;

/**
 * What the cluster can do at once, from which the sizes of a join's blocks follow.
 *
 * @param budget the bytes that a task may hold of its left rows, and at most as many of the right
 */
public record Capacity(int cores, long budget, int batchBytes) {
  // Spark leaves about a third of the heap to such objects, and a task may hold two blocks.
  private static final int HEAP_SHARE = 8;
  private static final int BATCHES_PER_BLOCK = 512;

  private static final int LEAST_BUCKETS = 8;

  public static Capacity of(SparkContext context) {
    int cores = Math.max(1, context.defaultParallelism());
    long heap =
        context.isLocal()
            ? Runtime.getRuntime().maxMemory()
            : (long) context.executorMemory() << 20;
    // The driver is listed among the executors.
    int executors = Math.max(1, context.statusTracker().getExecutorInfos().length - 1);
    int slots =
        context.isLocal()
            ? cores
            : context.getConf().getInt("spark.executor.cores", Math.max(1, cores / executors));
    return new Capacity(
        cores,
        Math.min(heap / slots / HEAP_SHARE, (long) Settings.batchBytes() * BATCHES_PER_BLOCK),
        Settings.batchBytes());
  }

  /** How many tasks so many pairs are worth, up to one for each core. */
  int tasksFor(double pairs) {
    return (int) Math.max(1, Math.min(cores, pairs * 32 / (double) budget));
  }

  /** Whether so many multiplications take some seconds, and so repay the jobs of a calibration. */
  boolean repaysPlanning(double multiplications) {
    return multiplications > 4e5 * batchBytes * cores;
  }

  /** How many blocks so many bytes need: one, or whole waves of tasks, a power of two of them. */
  int blocksFor(double bytes) {
    if (bytes <= (double) budget) {
      return 1;
    }
    int waves = (int) Math.min(1 << 20, Math.ceil(bytes / (double) budget / cores));
    return cores * Integer.highestOneBit(2 * waves - 1);
  }

  /** Enough buckets to cut blocks from, unless a side is far larger than it seems. */
  int bucketsFor(JoinChild child) {
    // An estimate may be absurdly high, but a partition is seldom larger than a few blocks.
    double bytes =
        Math.min(child.estimatedBytes(), 2.0 * (double) budget * child.rows.getNumPartitions());
    return bytes < (double) budget / 8 ? LEAST_BUCKETS : Math.max(4 * cores, blocksFor(3 * bytes));
  }
}
