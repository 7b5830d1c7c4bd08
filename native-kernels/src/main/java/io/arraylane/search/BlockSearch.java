package io.arraylane.search;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;

/**
 * An exact search for one block of left rows, among right rows that arrive a block at a time. The
 * caller drives it in small steps, and so decides when to stop and when to take matches away.
 *
 * <p>It filters and then refines. For each {@link PairGroup}, a {@link BatchScan} or a {@link
 * TreeScan} discards the pairs that are sure not to count. The {@link Refiner} decides on the rest,
 * by the user's own score and conditions. So the result is that of scoring every pair.
 *
 * <p>Where both sides are the same table, a search can be symmetric: each pair is also offered to
 * its right row, so that it need not be computed again. The formula then has no terms.
 *
 * <p>If the rows are in cells, the search is approximate: only rows that share a cell are paired.
 */
public final class BlockSearch<T> {
  // With fewer rows than this on either side of a group, copies cannot cost much.
  private static final int MIN_ROWS_FOR_COPIES = 32;

  private static final BooleanSupplier NO_SCAN = () -> false;

  private final Measure measure;
  private final Goal goal;
  private final PairCondition<T> condition;
  private final TopK<T> lefts;
  private final SearchStats stats;
  private final boolean hasTerms;
  private final boolean collapsesCopies;
  private final Refiner<T> forward;
  private final int minRowsForCopies;
  private final FilterChooser<T> filters;
  private final BatchScan<T> batchScan;

  // Each is null where the metric or the rows allow none.
  private final ScoreBound bound;
  private final TreeScan<T> treeScan;

  private Directions<T> directions;
  private Iterator<PairGroup> groups = Collections.emptyIterator();
  private BooleanSupplier scan = NO_SCAN;

  /** It adds its work to the stats. */
  public BlockSearch(
      Measure measure, Goal goal, PairCondition<T> condition, TopK<T> lefts, SearchStats stats) {
    this(measure, goal, condition, lefts, stats, false);
  }

  /**
   * An eager search uses each of its methods however few the rows are, so that tests reach them.
   */
  BlockSearch(
      Measure measure,
      Goal goal,
      PairCondition<T> condition,
      TopK<T> lefts,
      SearchStats stats,
      boolean isEager) {
    this.measure = measure;
    this.goal = goal;
    this.condition = condition;
    this.lefts = lefts;
    this.stats = stats;
    minRowsForCopies = isEager ? 1 : MIN_ROWS_FOR_COPIES;
    hasTerms = goal.formula().hasTerms();
    // Otherwise copies may rank differently, or all their pairs are wanted anyway.
    collapsesCopies = !hasTerms && goal.ranking().isLimited() && !goal.ranking().keepsTies();
    bound = ScoreBound.around(lefts.rows().embeddings(), measure, goal).orElse(null);
    filters = new FilterChooser<>(measure, goal, bound, lefts.rows(), stats, isEager);
    forward = refiner(side(lefts.rows()), lefts);
    batchScan = new BatchScan<>(filters::current, hasTerms, stats);
    treeScan =
        bound != null && TreeScan.suits(bound) ? new TreeScan<>(bound, goal, stats, isEager) : null;
  }

  /** Starts on right rows, which must not change until the last step. */
  public void load(SearchRows<T> block, Iterator<PairGroup> who) {
    forward.pairWith(side(block));
    directions = new Directions<>(forward, null);
    groups = who;
    scan = NO_SCAN;
  }

  /**
   * Starts a symmetric search. If these are the left rows themselves, each group has the same rows
   * on both sides.
   */
  public void loadSymmetric(TopK<T> block, Iterator<PairGroup> who) {
    Refiner<T> backward = block.equals(lefts) ? forward : refiner(side(block.rows()), block);
    forward.pairWith(backward.own());
    backward.pairWith(forward.own());
    directions = new Directions<>(forward, backward);
    groups = who;
    scan = NO_SCAN;
  }

  /** Takes every step that is left. */
  public void finish() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }

  /**
   * Pairs a few left rows with some right rows. False if none were left, and only then are the
   * top-k lists sure to hold the matches of this block.
   */
  public boolean step() {
    while (!scan.getAsBoolean()) {
      scan = NO_SCAN;
      if (!groups.hasNext()) {
        if (directions != null) {
          directions.flush();
        }
        return false;
      }
      scan = start(groups.next());
    }
    return true;
  }

  private BooleanSupplier start(PairGroup group) {
    Side<T> left = directions.lefts();
    Side<T> right = directions.rights();
    left.cell = group.cell();
    right.cell = group.cell();
    left.copies.clear();
    right.copies.clear();
    int[] rightRows = withoutDropped(right, group.rights());
    int[] leftRows = directions.isOneBlock() ? rightRows : withoutDropped(left, group.lefts());
    if (leftRows.length == 0 || rightRows.length == 0) {
      return NO_SCAN;
    }
    if (collapsesCopies && Math.min(leftRows.length, rightRows.length) >= minRowsForCopies) {
      rightRows = right.copies.collapse(rightRows);
      if (directions.isSymmetric() && !directions.isOneBlock()) {
        leftRows = left.copies.collapse(leftRows);
      }
    }
    rightRows = inSearchOrder(right.rows, rightRows);
    leftRows = directions.isOneBlock() ? rightRows : leftRows;
    if (treeScan != null && treeScan.start(directions, leftRows, rightRows)) {
      return treeScan::step;
    }
    filters.expect(directions, leftRows.length, rightRows.length);
    batchScan.start(directions, leftRows, rightRows);
    return batchScan::step;
  }

  /** Leaves out the rows whose embedding is NULL, if NULL scores do not count. */
  private int[] withoutDropped(Side<T> side, int[] rows) {
    if (goal.ranking().nulls() == Ranking.Nulls.DROPPED) {
      for (int row : rows) {
        if (side.embeddings().isNull(row)) {
          return Arrays.stream(rows).filter(each -> !side.embeddings().isNull(each)).toArray();
        }
      }
    }
    return rows;
  }

  private int[] inSearchOrder(SearchRows<T> block, int[] rows) {
    if (directions.isOneBlock() && wantsAnyMatch()) {
      // In sorted rows, the first match of each could come last.
      return sorted(rows, row -> (int) Hashing.mix(block.id(row)));
    } else if (hasTerms) {
      boolean largestFirst = goal.ranking().largestFirst();
      return sorted(rows, row -> goal.formula().sortKey(block.terms(row), largestFirst));
    }
    return rows;
  }

  private static int[] sorted(int[] rows, IntUnaryOperator key) {
    long[] keyed = new long[rows.length];
    Arrays.setAll(keyed, at -> (long) key.applyAsInt(rows[at]) << Integer.SIZE | rows[at]);
    Arrays.sort(keyed);
    int[] sorted = new int[rows.length];
    Arrays.setAll(sorted, at -> (int) keyed[at]);
    return sorted;
  }

  private boolean wantsAnyMatch() {
    return goal.ranking().ties() == Ranking.Ties.TOTAL;
  }

  /** Copies come in the order that breaks ties. If any will do, a shuffle finds one soonest. */
  private Side<T> side(SearchRows<T> rows) {
    return new Side<>(
        rows,
        new Copies(
            rows,
            measure.kernels().reductions(),
            wantsAnyMatch() ? row -> Hashing.mix(rows.id(row)) : rows::id));
  }

  private Refiner<T> refiner(Side<T> side, TopK<T> topK) {
    return new Refiner<>(measure.scorer(), goal, condition, stats, bound, side, topK);
  }
}
