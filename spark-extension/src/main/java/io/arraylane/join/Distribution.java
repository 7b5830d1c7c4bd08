package io.arraylane.join;

import io.arraylane.config.Settings;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import io.arraylane.search.Shortlist;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Decides who meets whom in a join, on the driver. It stores and measures the side that seems
 * smaller. If that fits in memory, the other streams by it unshuffled; otherwise it is stored too.
 * Either way each is computed once.
 */
final class Distribution {
  // Against so few rows a search costs no more than a scan, so spreading it out gains nothing.
  private static final int FEW_ROWS = 256;

  // From here a block of left rows repays the reading of the whole right side.
  private static final int MANY_ROWS = 2048;

  // A task's cutoffs improve as it goes on, and each task adds k pairs for a row to the merge.
  private static final int BLOCKS_PER_STREAM = 4;

  private final Search search;
  private final PairLayout layout;
  private final JoinMetrics metrics;
  private final SparkContext context;
  private final long broadcastLimit;
  private final Kernels kernels = Settings.kernels();
  private final Capacity capacity;
  private final Rotation rotation;

  Distribution(
      Search search,
      PairLayout layout,
      JoinMetrics metrics,
      SparkContext context,
      long broadcastLimit) {
    this.search = search;
    this.layout = layout;
    this.metrics = metrics;
    this.context = context;
    this.broadcastLimit = broadcastLimit;
    capacity = Capacity.of(context);
    rotation = new Rotation(search, kernels);
  }

  RDD<Pair> selfJoin(JoinChild both) {
    StoredSide.Filled rows = StoredSide.of(both, capacity.bucketsFor(both));
    return ofStored(rows, rows);
  }

  RDD<Pair> join(JoinChild left, JoinChild right) {
    int shared =
        layout.left().isKeyed()
            ? Math.max(capacity.bucketsFor(left), capacity.bucketsFor(right))
            : 0;
    Function<JoinChild, StoredSide.Filled> store =
        child -> StoredSide.of(child, Math.max(shared, capacity.bucketsFor(child)));
    if (right.seemsSmallerThan(left)) {
      StoredSide.Filled rights = store.apply(right);
      return rights.stored().bytes() <= capacity.budget() && isSpreadEnough(left, rights.stored())
          ? streamLeft(left, rights.stored())
          : ofStored(store.apply(left), rights);
    }
    StoredSide.Filled lefts = store.apply(left);
    // Numbers that a retried task gave differently would attach the wrong payloads.
    boolean canStream =
        streamedCarriage() != Carriage.SENT_AHEAD || !Partitions.isUnordered(right.rows);
    return canStream
            && memory(lefts.stored(), Long.MAX_VALUE) <= capacity.budget()
            && isSpreadEnough(right, lefts.stored())
        ? streamRight(lefts.stored(), right)
        : ofStored(lefts, store.apply(right));
  }

  /** The heavier the search, the more it matters that a few partitions may hold all the rows. */
  private boolean isSpreadEnough(JoinChild streamed, StoredSide other) {
    int waves = other.rows() <= FEW_ROWS ? 0 : other.rows() <= MANY_ROWS ? 1 : 4;
    return streamed.rows.getNumPartitions() >= waves * capacity.cores();
  }

  private RDD<Pair> streamLeft(JoinChild left, StoredSide rights) {
    double rows = guessRows(left, rights);
    Basis basis =
        rotation.choose(
            rights,
            new BasisChooser.Job(rows * (double) rights.rows(), (double) rights.rows(), 2 * rows));
    JoinWork work =
        work(rights.rows(), basis, layout.showsRight() ? Carriage.WITH_PAIR : Carriage.NONE, false);
    Shelf shelf = forEveryTask(rights);
    describe(left.rows.getNumPartitions(), 1, work);
    return Partitions.map(
        Shelf.withinReach(left.rows, List.of(shelf)),
        Pair.class,
        (partition, input) ->
            JoinTask.search(
                work, work.chunks(input), lefts -> Visit.windows(work, lefts, shelf.open())));
  }

  private RDD<Pair> streamRight(StoredSide lefts, JoinChild right) {
    double rows = guessRows(right, lefts);
    Basis basis =
        rotation.choose(
            lefts,
            new BasisChooser.Job(rows * (double) lefts.rows(), rows / capacity.cores(), rows));
    JoinWork work = work(Long.MAX_VALUE, basis, streamedCarriage(), needsAllPairsOfARow());
    int partitions = right.rows.getNumPartitions();
    double streams = right.estimatedBytes() / (double) capacity.budget() / BLOCKS_PER_STREAM;
    int tasks =
        work.isMerged()
            ? (int)
                Math.min(
                    partitions,
                    Math.ceil(Math.max(1, streams / capacity.cores())) * capacity.cores())
            : partitions;
    int sentBuckets = Math.max(1, tasks);
    JoinSide side = right.side;
    RDD<InternalRow> numbered =
        Partitions.map(
            right.rows,
            InternalRow.class,
            (partition, input) ->
                Numbering.inTurn(input, side, partition, partitions, sentBuckets));
    Shelf shelf = forEveryTask(lefts);
    describe(1, tasks, work);
    RDD<Pair> found =
        Partitions.map(
            Shelf.withinReach(
                tasks < partitions ? Partitions.coalesce(numbered, tasks) : numbered,
                List.of(shelf)),
            Pair.class,
            (partition, input) ->
                JoinTask.search(
                    work,
                    List.of(work.whole(shelf.open())).iterator(),
                    all -> Visit.windows(work, all, input)));
    if (!work.isMerged()) {
      return found;
    }
    int first = lefts.buckets();
    boolean sends = work.carriage() == Carriage.SENT_AHEAD;
    Shelf sent =
        Pair.shelve(
            found,
            first + (sends ? sentBuckets : 0),
            (left, other) ->
                left == Pair.NONE
                    ? first + Numbering.bucket(other, sentBuckets)
                    : Numbering.bucket(left, first));
    RDD<Pair> winners = Merge.of(work, lefts, mergeBlocks(lefts, work, tasks), List.of(sent));
    return sends ? Attach.sentAhead(work, winners, sent, first) : winners;
  }

  private Carriage streamedCarriage() {
    if (!layout.showsRight()) {
      return Carriage.NONE;
    }
    return !needsAllPairsOfARow() || layout.right().hasPayloadWithin(Carriage.NARROW_BYTES)
        ? Carriage.WITH_PAIR
        : Carriage.SENT_AHEAD;
  }

  private RDD<Pair> ofStored(StoredSide.Filled lefts, StoredSide.Filled rights) {
    boolean isSelf = lefts.stored().equals(rights.stored());
    double pairs = (double) lefts.stored().rows() * (double) rights.stored().rows();
    int tasks = capacity.tasksFor(pairs);
    int byMemory = capacity.blocksFor(memory(lefts.stored(), rights.stored().rows()));
    boolean cutsLeft =
        layout.left().isKeyed()
            || lefts.stored().rows() >= Math.min(rights.stored().rows(), (long) tasks * MANY_ROWS);
    int blocks = Math.max(byMemory, cutsLeft ? tasks : 1);
    int buckets = lefts.stored().buckets();
    if (buckets < blocks || (buckets < 2 * byMemory && buckets % byMemory != 0)) {
      StoredSide.Filled finer = lefts.stored().dealtAgain(2 * blocks);
      return ofStored(
          finer,
          isSelf
              ? finer
              : layout.left().isKeyed() ? rights.stored().dealtAgain(2 * blocks) : rights);
    } else if (layout.left().isKeyed()) {
      return byKey(lefts, rights, tasks);
    }
    return isSelf && blocks > 1
        ? ring(lefts.stored(), blocks)
        : grid(
            lefts.stored(),
            rights.stored(),
            blocks,
            Math.max(1, Math.min(tasks / blocks, rights.stored().buckets())));
  }

  private RDD<Pair> ring(StoredSide rows, int blocks) {
    double count = (double) rows.rows();
    BasisChooser.Job job =
        new BasisChooser.Job(count * count / 2, count, count * (blocks / 2.0 + 3));
    JoinWork work =
        storedWork(rows, rotation.choose(rows, rows, job, job.pairs()), needsAllPairsOfARow());
    describe(blocks, blocks, work);
    return attached(work, new Ring(work, rows, Block.evenly(rows.buckets(), blocks)).pairs(), rows);
  }

  private RDD<Pair> grid(StoredSide lefts, StoredSide rights, int leftCount, int rightCount) {
    double pairs = (double) lefts.rows() * (double) rights.rows();
    double projections = (double) lefts.rows() * rightCount + (double) rights.rows() * leftCount;
    Basis basis =
        rotation.choose(
            lefts,
            rights,
            new BasisChooser.Job(pairs, (double) rights.rows() / rightCount, projections),
            pairs);
    JoinWork work = storedWork(rights, basis, rightCount > 1 && needsAllPairsOfARow());
    List<Block> leftBlocks = Block.evenly(lefts.buckets(), leftCount);
    List<Block> rightBlocks = Block.evenly(rights.buckets(), rightCount);
    describe(leftCount, rightCount, work);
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
    if (work.isMerged()) {
      int buckets = lefts.buckets();
      Shelf shelf = Pair.shelve(found, buckets, (left, right) -> Numbering.bucket(left, buckets));
      found = Merge.of(work, lefts, mergeBlocks(lefts, work, rightCount), List.of(shelf));
    }
    return attached(work, found, rights);
  }

  private RDD<Pair> byKey(StoredSide.Filled leftSide, StoredSide.Filled rightSide, int tasks) {
    StoredSide lefts = leftSide.stored();
    StoredSide rights = rightSide.stored();
    double pairs = (double) lefts.rows() * (double) rights.rows() / (lefts.equals(rights) ? 2 : 1);
    double meeting =
        IntStream.range(0, lefts.buckets())
            .mapToDouble(bucket -> leftSide.shares()[bucket] * rightSide.shares()[bucket])
            .sum();
    double leftBlocks = memory(lefts, rights.rows()) / (double) capacity.budget();
    double projections =
        (double) lefts.rows() + (double) rights.rows() * Math.max(1, leftBlocks * meeting);
    Basis basis =
        rotation.choose(
            lefts,
            rights,
            new BasisChooser.Job(pairs, (double) rights.rows(), projections),
            pairs * meeting);
    JoinWork work = storedWork(rights, basis, false);
    List<Block> blocks = KeyedBlocks.of(leftSide.shares(), rightSide.shares(), leftBlocks, tasks);
    describe(blocks.size(), 1, work);
    RDD<Pair> found =
        Shelf.tasks(
            blocks.size(),
            List.of(lefts.shelf(), rights.shelf()),
            Pair.class,
            task -> {
              Block block = blocks.get(task);
              return meet(work, lefts, block, rights, new Block(block.from(), block.to()));
            });
    return attached(work, found, rights);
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
          return isWhole[0]
              ? List.of(Visit.among(chunk)).iterator()
              : Visit.windows(work, chunk, right.open(rights.shelf()));
        });
  }

  private JoinWork storedWork(StoredSide rights, Basis basis, boolean isMerged) {
    boolean isAtHand =
        !isMerged
            && (!search.ranking().isLimited() || rights.payloadBytes() <= capacity.budget() / 2);
    boolean isNarrow = rights.payloadBytes() <= rights.rows() * Carriage.NARROW_BYTES;
    Carriage carriage = isAtHand || isNarrow ? Carriage.WITH_PAIR : Carriage.FROM_SHELF;
    return work(rights.rows(), basis, layout.showsRight() ? carriage : Carriage.NONE, isMerged);
  }

  private RDD<Pair> attached(JoinWork work, RDD<Pair> winners, StoredSide rights) {
    int tasks = Math.max(capacity.cores(), capacity.blocksFor((double) rights.bytes()));
    return work.carriage() == Carriage.FROM_SHELF
        ? Attach.fromSide(work, winners, rights, tasks)
        : winners;
  }

  private List<Block> mergeBlocks(StoredSide lefts, JoinWork work, int searches) {
    double bytes =
        (double) lefts.rows()
            * searches
            * (double) Math.max(Shortlist.BYTES_PER_PAIR, work.bytesOfMatches());
    return Block.evenly(lefts.buckets(), Math.min(lefts.buckets(), capacity.blocksFor(4 * bytes)));
  }

  /** Whether a row's pairs, or its lack of any, can be judged only together. */
  private boolean needsAllPairsOfARow() {
    return search.ranking().isLimited() || search.outer();
  }

  /** What the rows would take as the left rows of a task. */
  private double memory(StoredSide lefts, long rivals) {
    long overhead = RowBlock.ROW_OVERHEAD + (lefts.side().isKeyed() ? RowBlock.KEY_OVERHEAD : 0);
    long embedding = (long) lefts.size() * (search.score().precision().bytes() + Float.BYTES);
    return (double) lefts.payloadBytes()
        + (double) lefts.rows()
            * (double) (overhead + embedding + JoinWork.bytesOfMatches(search.ranking(), rivals));
  }

  private static double guessRows(JoinChild streamed, StoredSide other) {
    return streamed.estimatedBytes() / Math.max(1, other.size() * Float.BYTES);
  }

  private Shelf forEveryTask(StoredSide side) {
    if (side.bytes() > broadcastLimit) {
      return side.shelf();
    }
    metrics.broadcastBytes().set(side.bytes());
    return side.shelf().broadcast();
  }

  private JoinWork work(long rivals, Basis basis, Carriage carriage, boolean isMerged) {
    return new JoinWork(
        search, layout, metrics, kernels, capacity.budget(), rivals, basis, carriage, isMerged);
  }

  private void describe(int leftBlocks, int rightBlocks, JoinWork work) {
    metrics.describe(
        context, leftBlocks, rightBlocks, work.basis() == null ? 0 : work.basis().depth());
  }
}
