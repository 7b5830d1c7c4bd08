package io.arraylane.join;

import io.arraylane.interop.Shelf;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** An exact join of two stored sides, or of one with itself. On the driver. */
record StoredJoin(JoinSetup setup) {
  /** From here a block of left rows repays the reading of the whole right side. */
  static final int MANY_ROWS = 2048;

  /** How many blocks the left side should be cut into. */
  int leftBlocks(StoredSide lefts, StoredSide rights) {
    int tasks = tasks(lefts, rights);
    boolean cutsLeft =
        lefts.side().isKeyed() || lefts.rows() >= Math.min(rights.rows(), (long) tasks * MANY_ROWS);
    return Math.max(
        setup.capacity().blocksFor(setup.memory(lefts, rights.rows())), cutsLeft ? tasks : 1);
  }

  private int tasks(StoredSide lefts, StoredSide rights) {
    return setup.capacity().tasksFor((double) lefts.rows() * (double) rights.rows());
  }

  RDD<Pair> pairs(StoredSide.Filled leftSide, StoredSide.Filled rightSide) {
    StoredSide lefts = leftSide.stored();
    StoredSide rights = rightSide.stored();
    if (lefts.side().isKeyed()) {
      return byKey(leftSide, rightSide);
    }
    int blocks = Math.min(leftBlocks(lefts, rights), lefts.buckets());
    return lefts.equals(rights) && blocks > 1
        ? ring(lefts, blocks)
        : grid(
            lefts,
            rights,
            blocks,
            Math.max(1, Math.min(tasks(lefts, rights) / blocks, rights.buckets())));
  }

  private RDD<Pair> ring(StoredSide rows, int blocks) {
    double count = (double) rows.rows();
    BasisChooser.Job job =
        new BasisChooser.Job(count * count / 2, count, count * (blocks / 2.0 + 3));
    JoinWork work =
        work(rows, new Rotation(setup).choose(rows, rows, job), setup.needsAllPairsOfARow());
    setup.metrics().describe(blocks, blocks, work.basis());
    return attached(work, new Ring(work, rows, Block.evenly(rows.buckets(), blocks)).pairs(), rows);
  }

  private RDD<Pair> grid(StoredSide lefts, StoredSide rights, int leftCount, int rightCount) {
    double pairs = (double) lefts.rows() * (double) rights.rows();
    double projections = (double) lefts.rows() * rightCount + (double) rights.rows() * leftCount;
    Basis basis =
        new Rotation(setup)
            .choose(
                lefts,
                rights,
                new BasisChooser.Job(pairs, (double) rights.rows() / rightCount, projections));
    JoinWork work = work(rights, basis, rightCount > 1 && setup.needsAllPairsOfARow());
    List<Block> leftBlocks = Block.evenly(lefts.buckets(), leftCount);
    List<Block> rightBlocks = Block.evenly(rights.buckets(), rightCount);
    setup.metrics().describe(leftCount, rightCount, basis);
    RDD<Pair> found =
        Shelf.tasks(
            leftCount * rightCount,
            List.of(lefts.shelf(), rights.shelf()),
            Pair.class,
            task ->
                meet(
                    work,
                    lefts,
                    leftBlocks.get(task / rightCount),
                    rights,
                    rightBlocks.get(task % rightCount)));
    return attached(
        work,
        work.isMerged()
            ? Merge.of(work, lefts, setup.mergeBlocks(lefts, work, rightCount), found).winners()
            : found,
        rights);
  }

  private RDD<Pair> byKey(StoredSide.Filled leftSide, StoredSide.Filled rightSide) {
    StoredSide lefts = leftSide.stored();
    StoredSide rights = rightSide.stored();
    double all = (double) lefts.rows() * (double) rights.rows() / (lefts.equals(rights) ? 2 : 1);
    double share = meetingBuckets(leftSide, rightSide);
    Basis basis = null;
    if (BasisChooser.mayPay(
        setup.search().score().measure(setup.kernels()), all * share, rights.size())) {
      double chunks = setup.memory(lefts, rights.rows()) / (double) setup.capacity().budget();
      double projections =
          (double) lefts.rows() + (double) rights.rows() * Math.max(1, chunks * share);
      double meeting = setup.shareWithEqualKeys(lefts, rights);
      basis =
          new Rotation(setup)
              .choose(
                  lefts,
                  rights,
                  new BasisChooser.Job(
                      all * meeting, (double) rights.rows() * meeting, projections));
    }
    JoinWork work = work(rights, basis, false);
    return attached(work, bucketByBucket(work, leftSide, rightSide, tasks(lefts, rights)), rights);
  }

  /** The share of all pairs whose rows may meet, as far as their buckets tell. */
  static double meetingBuckets(StoredSide.Filled lefts, StoredSide.Filled rights) {
    return lefts.stored().side().isGrouped()
        ? IntStream.range(0, lefts.shares().length)
            .mapToDouble(bucket -> lefts.shares()[bucket] * rights.shares()[bucket])
            .sum()
        : 1;
  }

  /** Each left row meets the right rows of its own bucket. */
  RDD<Pair> bucketByBucket(
      JoinWork work, StoredSide.Filled leftSide, StoredSide.Filled rightSide, int tasks) {
    StoredSide lefts = leftSide.stored();
    StoredSide rights = rightSide.stored();
    double chunks = setup.memory(lefts, rights.rows()) / (double) setup.capacity().budget();
    List<Block> blocks = KeyedBlocks.of(leftSide.shares(), rightSide.shares(), chunks, tasks);
    setup.metrics().describe(blocks.size(), 1, work.basis());
    return Shelf.tasks(
        blocks.size(),
        List.of(lefts.shelf(), rights.shelf()),
        Pair.class,
        task -> {
          Block block = blocks.get(task);
          return meet(work, lefts, block, rights, new Block(block.from(), block.to()));
        });
  }

  /** In a task. */
  private static Iterator<Pair> meet(
      JoinWork work, StoredSide lefts, Block left, StoredSide rights, Block right) {
    Iterator<UnsafeRow> rows = left.open(lefts.shelf());
    boolean[] isWhole = {lefts.equals(rights) && left.equals(right)};
    return JoinTask.search(
        work,
        work.chunks(rows),
        chunk -> {
          isWhole[0] &= !rows.hasNext();
          // The cells around the chunk come first. Their pairs set cutoffs that few others reach.
          return isWhole[0]
              ? List.of(Visit.among(chunk)).iterator()
              : Visit.windows(
                  work,
                  chunk,
                  rights.shelf().open(right.from(), right.to(), chunk.block().place()));
        });
  }

  JoinWork work(StoredSide rights, Basis basis, boolean isMerged) {
    boolean isAtHand =
        !isMerged
            && (!setup.search().ranking().isLimited()
                || rights.payloadBytes() <= setup.capacity().budget() / 2);
    boolean isNarrow = rights.payloadBytes() <= rights.rows() * Carriage.NARROW_BYTES;
    return setup.work(
        rights.rows(),
        basis,
        isAtHand || isNarrow ? Carriage.WITH_PAIR : Carriage.FROM_SHELF,
        isMerged);
  }

  /** The winners with their right payloads. */
  RDD<Pair> attached(JoinWork work, RDD<Pair> winners, StoredSide rights) {
    return work.carriage() == Carriage.FROM_SHELF
        ? Attach.fromSide(work, winners, rights, rights.blocks(setup.capacity()))
        : winners;
  }
}
