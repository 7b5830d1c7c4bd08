package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.search.PairGroup;
import io.arraylane.search.TopK;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Right rows in memory, and whom of a task's left rows they meet.
 *
 * @param mirror null, unless they seek too, being rows of a self-join
 */
record Visit(RowBlock rights, Iterator<PairGroup> meetings, TopK<Payload> mirror) {
  // Small enough to be searched while it is still in cache.
  private static final long PLAIN_WINDOW_BYTES = 1 << 20;

  /** Of left rows with themselves. */
  static Visit among(Seekers lefts) {
    return new Visit(lefts.block(), lefts.block().meetings(lefts.block()), lefts.found());
  }

  /** Of all the right rows, a window at a time. */
  static Iterator<Visit> windows(
      JoinWork work, Seekers lefts, Iterator<? extends InternalRow> rows) {
    JoinSide side = work.layout().right();
    Iterator<? extends InternalRow> wanted =
        side.isGrouped() ? Iterators.filter(rows, row -> lefts.block().meets(side, row)) : rows;
    // A window is sorted by key, cell or term, and a large one has more rows that are alike.
    boolean isSorted = side.isGrouped() || !side.terms().isEmpty();
    long bytes = Math.min(work.budget() / 3, isSorted ? Long.MAX_VALUE : PLAIN_WINDOW_BYTES);
    RowBlock window = work.newBlock(side);
    return Iterators.whileAny(
        wanted,
        () ->
            new Visit(
                window.fill(wanted, Math.max(1, bytes), 0, false),
                lefts.block().meetings(window),
                null));
  }
}
