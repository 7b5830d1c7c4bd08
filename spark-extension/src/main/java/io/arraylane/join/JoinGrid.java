package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Cuts the sides of a join into blocks; a task then joins one block of each. A small side is one
 * block, broadcast. Otherwise both are shuffled, so that no block is computed twice.
 */
record JoinGrid(RDD<UnsafeRow> lefts, RDD<UnsafeRow> rights, long broadcastBytes, int mergeTasks) {
  static JoinGrid arrange(
      PairLayout layout,
      RDD<UnsafeRow> lefts,
      RDD<UnsafeRow> rights,
      Ranking ranking,
      SQLConf conf) {
    SparkContext context = lefts.context();
    int cores = context.defaultParallelism();

    long limit = conf.autoBroadcastJoinThreshold();

    Optional<List<UnsafeRow>> small = SmallSide.fetch(JoinSide.numbered(lefts), limit, cores);
    if (small.isPresent()) {
      long bytes = bytes(small.get());
      // Each chunk of left rows reads the right side again. Elements may widen to DOUBLE.
      boolean isOneChunk =
          2 * bytes + small.get().size() * JoinTask.overheadPerLeftRow(ranking)
              < JoinTask.CHUNK_BYTES;
      RDD<UnsafeRow> blocks =
          isOneChunk && rights.getNumPartitions() >= cores
              ? rights
              : layout.right().dealt(rights, Math.max(cores, rights.getNumPartitions()));
      return new JoinGrid(Partitions.broadcast(context, small.get()), blocks, bytes, cores);
    }
    small = SmallSide.fetch(rights, limit, cores);
    if (small.isPresent()) {
      RDD<UnsafeRow> blocks =
          lefts.getNumPartitions() >= cores
              ? JoinSide.numbered(lefts)
              : layout.left().dealt(lefts, cores);
      return new JoinGrid(
          blocks, Partitions.broadcast(context, small.get()), bytes(small.get()), cores);
    }

    // The fewer left blocks, the less often the right side is read. So only it is cut finer than
    // memory demands.
    int tasks = Math.max(cores, conf.defaultNumShufflePartitions());
    RDD<UnsafeRow> shuffled = layout.left().dealt(lefts, tasks);
    long leftBytes = lefts.getNumPartitions() == 0 ? 0 : Partitions.materialize(shuffled);
    int leftBlocks = (int) Math.min(tasks, leftBytes / JoinTask.CHUNK_BYTES + 1);
    int rightBlocks = (tasks + leftBlocks - 1) / leftBlocks;
    return new JoinGrid(
        Partitions.coalesce(shuffled, leftBlocks),
        layout.right().dealt(rights, rightBlocks),
        0,
        tasks);
  }

  private static long bytes(List<UnsafeRow> rows) {
    return rows.stream().mapToLong(UnsafeRow::getSizeInBytes).sum();
  }
}
