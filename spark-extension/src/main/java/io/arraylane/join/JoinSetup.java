package io.arraylane.join;

import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.TopK;
import java.util.List;
import org.apache.spark.SparkContext;

/** What the driver knows of one join, however it is cut into tasks. */
record JoinSetup(
    Search search,
    PairLayout layout,
    JoinMetrics metrics,
    SparkContext context,
    Kernels kernels,
    Capacity capacity) {
  private static final int KEY_SAMPLE_ROWS = 2048;

  /** The same search, giving only the pairs that match, without their right payloads. */
  JoinSetup forNumbersOnly() {
    Search inner = new Search(search.score(), search.goal(), false, search.recall());
    return new JoinSetup(
        inner,
        layout.with(layout.left(), layout.right(), false),
        metrics,
        context,
        kernels,
        capacity);
  }

  JoinSetup withSides(JoinSide left, JoinSide right) {
    return new JoinSetup(
        search, layout.with(left, right, layout.showsRight()), metrics, context, kernels, capacity);
  }

  JoinWork work(long rivals, Basis basis, Carriage carriage, boolean isMerged) {
    return new JoinWork(
        search,
        layout,
        metrics,
        kernels,
        capacity.budget(),
        rivals,
        basis,
        layout.showsRight() ? carriage : Carriage.NONE,
        isMerged);
  }

  /** Whether a row's pairs, or its lack of any, can be judged only together. */
  boolean needsAllPairsOfARow() {
    return search.ranking().isLimited() || search.outer();
  }

  /** What the rows would take as the left rows of a task. */
  double memory(StoredSide lefts, long rivals) {
    int overhead = RowBlock.ROW_OVERHEAD + (lefts.side().isKeyed() ? RowBlock.KEY_OVERHEAD : 0);
    long embedding = (long) lefts.size() * (search.score().precision().bytes() + Float.BYTES);
    return (double) lefts.payloadBytes()
        + (double) lefts.rows()
            * (double) (overhead + embedding + TopK.bytesPerRow(search.ranking(), rivals));
  }

  /** For the merge of what so many searches have found for each row. */
  List<Block> mergeBlocks(StoredSide lefts, JoinWork work, int searches) {
    double bytes =
        (double) lefts.rows()
            * searches
            * (double) Math.max(TopK.BYTES_PER_PAIR, work.bytesOfMatches());
    return Block.evenly(
        lefts.buckets(),
        Math.min(lefts.buckets(), capacity.blocksFor(bytes + (double) lefts.bytes())));
  }

  /** About so many rows in random order, or fewer if they would take more than so many bytes. */
  RowBlock sample(StoredSide side, int rows, long bytes) {
    return new RowBlock(side.side(), search.score().precision())
        .fill(side.sample(Math.min(rows, side.rowsIn(bytes)), capacity).iterator());
  }

  /** The share of all pairs whose keys are equal, from a sample. */
  double shareWithEqualKeys(StoredSide lefts, StoredSide rights) {
    if (!lefts.side().isKeyed()) {
      return 1;
    }
    RowBlock left = sample(lefts, KEY_SAMPLE_ROWS, StoredSide.SAMPLE_BYTES);
    RowBlock right =
        lefts.equals(rights) ? left : sample(rights, KEY_SAMPLE_ROWS, StoredSide.SAMPLE_BYTES);
    return left.shareMeeting(right);
  }
}
