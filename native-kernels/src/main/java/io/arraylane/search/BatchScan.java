package io.arraylane.search;

import java.util.function.Supplier;

/**
 * Goes through all pairs of a group: for each batch of its right rows, through the left rows, a few
 * at each step. If a block is searched against itself, a row meets only itself and those after it.
 */
final class BatchScan<T> {
  // Unless a group has this many pairs for each row, to score them is quicker than to filter them.
  private static final int PAIRS_PER_ROW = 5;

  // Right rows are sorted by their terms. In a small batch those are alike, so cutoffs are tight.
  private static final int SMALL_BATCH_ROWS = 192;

  private static final int MAX_LEFT_ROWS = 6;

  private final Supplier<PairFilter<T>> filters;
  private final boolean hasTerms;
  private final SearchStats stats;
  private final int[] batch = new int[PairFilter.MAX_BATCH_ROWS];
  private final int[] chosen = new int[MAX_LEFT_ROWS];
  private final int[] firsts = new int[MAX_LEFT_ROWS];

  private Directions<T> directions;
  private int[] lefts = {};
  private int[] rights = {};

  // Null if every pair of the batch is scored.
  private PairFilter<T> filter;
  private int batchStart;
  private int batchCount;
  private int nextLeft;
  private int leftEnd;

  // The rows of the batch before this place want no more pairs.
  private int firstUnsatisfied;

  /** {@code filters} is asked before each batch, and gives null if the metric has no filter. */
  BatchScan(Supplier<PairFilter<T>> filters, boolean hasTerms, SearchStats stats) {
    this.filters = filters;
    this.hasTerms = hasTerms;
    this.stats = stats;
  }

  /** Starts on a group. Neither side is empty. */
  void start(Directions<T> current, int[] leftRows, int[] rightRows) {
    directions = current;
    lefts = leftRows;
    rights = rightRows;
    batchStart = 0;
    batchCount = 0;
    nextLeft = 0;
    leftEnd = 0;
  }

  /** False if the group is done. */
  boolean step() {
    if (nextLeft == leftEnd && !nextBatch()) {
      return false;
    }
    int count = chooseLefts(filter == null ? MAX_LEFT_ROWS : filter.leftRows());
    if (filter != null && count > 0) {
      filter.filter(chosen, firsts, count);
      return true;
    }
    for (int at = 0; at < batchCount; at++) {
      for (int r = 0; r < count && firsts[r] <= at; r++) {
        directions.offer(chosen[r], batch[at]);
      }
    }
    return true;
  }

  private boolean nextBatch() {
    if (batchStart + batchCount == rights.length) {
      return false;
    }
    batchStart += batchCount;
    long pairs = (long) lefts.length * rights.length;
    filter = pairs >= PAIRS_PER_ROW * ((long) lefts.length + rights.length) ? filters.get() : null;
    int capacity = filter == null ? SMALL_BATCH_ROWS : filter.batchRows();
    batchCount =
        Math.min(
            rights.length - batchStart, hasTerms ? Math.min(capacity, SMALL_BATCH_ROWS) : capacity);
    System.arraycopy(rights, batchStart, batch, 0, batchCount);
    nextLeft = 0;
    leftEnd = directions.isOneBlock() ? batchStart + batchCount : lefts.length;
    firstUnsatisfied = directions.isSymmetric() ? 0 : batchCount;
    if (filter != null) {
      if (hasTerms) {
        directions.rights().measureTerms(batch, batchCount);
      }
      filter.load(directions, batch, batchCount);
    }
    return true;
  }

  /** Takes the next left rows whose pairs with the batch may matter to either side. */
  private int chooseLefts(int most) {
    while (firstUnsatisfied < batchCount
        && directions.backward().isSatisfied(batch[firstUnsatisfied])) {
      firstUnsatisfied++;
    }
    int count = 0;
    for (; count < most && nextLeft < leftEnd; nextLeft++) {
      if (firstUnsatisfied < batchCount || !directions.forward().isSatisfied(lefts[nextLeft])) {
        chosen[count] = lefts[nextLeft];
        firsts[count] = directions.isOneBlock() ? Math.max(0, nextLeft - batchStart) : 0;
        stats.pairs += batchCount - firsts[count++];
      }
    }
    return count;
  }
}
