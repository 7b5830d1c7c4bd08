package io.arraylane.join;

import io.arraylane.plan.Search;
import io.arraylane.search.Ranking;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Merges partial results into each left row's best, in Spark's sorter, which spills. For one use.
 */
final class BestPairs {
  /** The position of the pair that stands for a left row without a match, in an outer join. */
  static final long UNMATCHED = Long.MAX_VALUE;

  private final Search search;
  private final RowSorter sorter;
  private long leftNumber = -1;
  private long lastPosition;
  private long taken;

  BestPairs(Search search, PairLayout layout) {
    this.search = search;
    sorter = RowSorter.byTwoLongs(layout.columns());
  }

  BestPairs addAll(Iterator<UnsafeRow> pairs) {
    sorter.addAll(pairs);
    return this;
  }

  Iterator<UnsafeRow> iterator() {
    return sorter.sorted(this::isAmongBest);
  }

  private boolean isAmongBest(InternalRow pair) {
    if (pair.getLong(PairLayout.LEFT_NUMBER) != leftNumber) {
      leftNumber = pair.getLong(PairLayout.LEFT_NUMBER);
      taken = 0;
    }
    long position = pair.getLong(PairLayout.POSITION);
    Ranking ranking = search.ranking();
    boolean counts =
        (search.outer() && position == UNMATCHED)
            ? taken == 0
            : taken < ranking.k() || (ranking.keepsTies() && position == lastPosition);
    if (counts) {
      taken++;
      lastPosition = position;
    }
    return counts;
  }
}
