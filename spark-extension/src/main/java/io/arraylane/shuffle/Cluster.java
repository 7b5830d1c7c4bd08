package io.arraylane.shuffle;

import io.arraylane.config.Settings;
import java.io.Serializable;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/**
 * The resources for which work is cut into tasks.
 *
 * @param cores how many tasks can run at once, now or when dynamic allocation has grown the cluster
 * @param blockBytes the memory for one block of rows. A task holds at most two
 * @param scale 1 by default. A smaller {@code spark.arraylane.batchBytes} shrinks blocks and the
 *     least work of a task alike, so that a small input is cut as a large one would be
 */
public record Cluster(int cores, long blockBytes, double scale) implements Serializable {
  /** The largest block, under default settings. */
  public static final long MAX_BLOCK_BYTES = 128 << 20;

  /** More would cost the driver too much for each map task. */
  public static final int MAX_BUCKETS = 1 << 15;

  // Spark leaves about a third of the heap to such objects, and a task may hold two blocks.
  private static final int HEAP_SHARE = 8;
  private static final int BATCHES_PER_BLOCK = 512;
  // Dynamic allocation has no limit by default. Longer jobs are cut by time in any case.
  private static final int MAX_UNSTARTED_CORES = 1024;

  /** It ignores {@code spark.default.parallelism}, which says nothing about the cores. */
  public static Cluster of(SparkContext context) {
    SparkConf conf = context.getConf();
    int running =
        Math.max(
            1,
            context.maxNumConcurrentTasks(
                context.resourceProfileManager().defaultResourceProfile()));
    if (context.isLocal()) {
      return of(running, Runtime.getRuntime().maxMemory() / running);
    }
    // The driver is listed among the executors.
    int executors = Math.max(1, context.statusTracker().getExecutorInfos().length - 1);
    return of(conf, running, executors, (long) context.executorMemory() << 20);
  }

  static Cluster of(SparkConf conf, int runningCores, int runningExecutors, long heapBytes) {
    int slots =
        conf.contains("spark.executor.cores")
            ? Math.max(
                1, conf.getInt("spark.executor.cores", 1) / conf.getInt("spark.task.cpus", 1))
            : Math.max(1, runningCores / runningExecutors);
    long executors =
        conf.getBoolean("spark.dynamicAllocation.enabled", false)
            ? conf.getInt("spark.dynamicAllocation.maxExecutors", Integer.MAX_VALUE)
            : conf.getInt("spark.executor.instances", 0);
    return of(
        (int) Math.max(runningCores, Math.min(MAX_UNSTARTED_CORES, executors * slots)),
        heapBytes / slots);
  }

  private static Cluster of(int cores, long heapPerCore) {
    long largest = (long) Settings.batchBytes() * BATCHES_PER_BLOCK;
    return new Cluster(
        cores, Math.min(heapPerCore / HEAP_SHARE, largest), (double) largest / MAX_BLOCK_BYTES);
  }

  /** How many blocks hold so many bytes. */
  public int blocksFor(double bytes) {
    return (int) Math.max(1, Math.ceil(bytes / (double) blockBytes));
  }

  /**
   * Tasks for one pass over so many bytes: at most a block each, and no idle core if they are many.
   */
  public int tasksFor(double bytes) {
    return inWholeWaves(Math.max(blocksFor(bytes), Math.min(cores, blocksFor(32 * bytes))));
  }

  /** At least so many tasks, and if they exceed the cores, a multiple of those. */
  public int inWholeWaves(int tasks) {
    return tasks <= cores
        ? tasks
        : (int) Math.min(Integer.MAX_VALUE, ((long) tasks + cores - 1) / cores * cores);
  }

  /**
   * Buckets for an input that Spark estimates at so many bytes, which may be far off either way.
   */
  public int bucketsFor(double estimatedBytes, int partitions) {
    // A partition is seldom larger than a few blocks.
    double bytes = Math.min(estimatedBytes, 2.0 * (double) blockBytes * partitions);
    long wanted = bytes < (double) blockBytes / 8 ? 8 : Math.max(4L * cores, blocksFor(8 * bytes));
    return (int) Math.min(MAX_BUCKETS, Math.max(wanted, 32 / Math.max(1, partitions)));
  }
}
