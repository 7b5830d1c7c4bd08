package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Decides who meets whom in a join, on the driver. It stores and measures the side that seems
 * smaller. If that fits in memory, the other streams by it unshuffled; otherwise it is stored too.
 * Either way each is computed once.
 */
final class Distribution {
  // Against so few rows a search costs no more than a scan, so spreading it out gains nothing.
  private static final int FEW_ROWS = 256;

  // A task's cutoffs improve as it goes on, and each task adds k pairs for a row to the merge.
  private static final int BLOCKS_PER_STREAM = 4;

  private final JoinSetup setup;
  private final PairLayout layout;
  private final Capacity capacity;
  private final long broadcastLimit;

  Distribution(JoinSetup setup, long broadcastLimit) {
    this.setup = setup;
    this.broadcastLimit = broadcastLimit;
    layout = setup.layout();
    capacity = setup.capacity();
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
      return rights.stored().bytes() <= capacity.budget() && shouldStream(left, rights.stored())
          ? streamLeft(left, rights.stored())
          : ofStored(store.apply(left), rights);
    }
    StoredSide.Filled lefts = store.apply(left);
    // Numbers that a retried task gave differently would attach the wrong payloads.
    boolean canStream =
        streamedCarriage() != Carriage.SENT_AHEAD || !Partitions.isUnordered(right.rows);
    return canStream
            && setup.memory(lefts.stored(), Long.MAX_VALUE) <= capacity.budget()
            && shouldStream(right, lefts.stored())
        ? streamRight(lefts.stored(), right)
        : ofStored(lefts, store.apply(right));
  }

  /** The heavier the search, the more it matters that a few partitions may hold all the rows. */
  private boolean shouldStream(JoinChild streamed, StoredSide other) {
    if (other.rows() > 2 * StoredJoin.MANY_ROWS && ApproximateJoin.suits(setup.search())) {
      // Cells need both sides stored.
      return false;
    }
    int waves = other.rows() <= FEW_ROWS ? 0 : other.rows() <= StoredJoin.MANY_ROWS ? 1 : 4;
    return streamed.rows.getNumPartitions() >= waves * capacity.cores();
  }

  private RDD<Pair> streamLeft(JoinChild left, StoredSide rights) {
    double rows = guessRows(left, rights);
    Basis basis =
        new Rotation(setup)
            .choose(
                rights,
                new BasisChooser.Job(
                    rows * (double) rights.rows(), (double) rights.rows(), 2 * rows));
    JoinWork work = setup.work(rights.rows(), basis, Carriage.WITH_PAIR, false);
    Shelf shelf = forEveryTask(rights);
    setup.metrics().describe(left.rows.getNumPartitions(), 1, basis);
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
        new Rotation(setup)
            .choose(
                lefts,
                new BasisChooser.Job(rows * (double) lefts.rows(), rows / capacity.cores(), rows));
    JoinWork work =
        setup.work(Long.MAX_VALUE, basis, streamedCarriage(), setup.needsAllPairsOfARow());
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
    setup.metrics().describe(1, tasks, basis);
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
    RDD<Pair> winners =
        new Merge(work, lefts, setup.mergeBlocks(lefts, work, tasks), List.of(sent)).winners();
    return sends ? Attach.sentAhead(work, winners, sent.part(first, sent.buckets())) : winners;
  }

  private Carriage streamedCarriage() {
    if (!layout.showsRight()) {
      return Carriage.NONE;
    }
    return !setup.needsAllPairsOfARow() || layout.right().hasPayloadWithin(Carriage.NARROW_BYTES)
        ? Carriage.WITH_PAIR
        : Carriage.SENT_AHEAD;
  }

  private RDD<Pair> ofStored(StoredSide.Filled lefts, StoredSide.Filled rights) {
    StoredJoin exact = new StoredJoin(setup);
    int blocks = exact.leftBlocks(lefts.stored(), rights.stored());
    int buckets = lefts.stored().buckets();
    if (buckets < blocks || (buckets < 2 * blocks && buckets % blocks != 0)) {
      StoredSide.Filled finer = lefts.stored().dealtAgain(2 * blocks);
      boolean isSelf = lefts.stored().equals(rights.stored());
      return ofStored(
          finer,
          isSelf
              ? finer
              : layout.left().isKeyed() ? rights.stored().dealtAgain(2 * blocks) : rights);
    }
    Optional<RDD<Pair>> approximate =
        ApproximateJoin.suits(setup.search())
            ? new ApproximateJoin(setup, lefts, rights).pairs()
            : Optional.empty();
    return approximate.orElseGet(() -> exact.pairs(lefts, rights));
  }

  private static double guessRows(JoinChild streamed, StoredSide other) {
    return streamed.estimatedBytes() / Math.max(1, other.size() * Float.BYTES);
  }

  private Shelf forEveryTask(StoredSide side) {
    if (side.bytes() > broadcastLimit) {
      return side.shelf();
    }
    setup.metrics().broadcastBytes().set(side.bytes());
    return side.shelf().broadcast();
  }
}
