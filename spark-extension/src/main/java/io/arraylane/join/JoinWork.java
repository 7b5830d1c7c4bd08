package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.Ranking;
import io.arraylane.search.TopK;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * What every task of one join knows.
 *
 * @param budget the bytes of left rows that a task holds at a time, with all that they need
 * @param rivals how many right rows there may be
 * @param basis null where each task takes a plain one
 * @param isMerged whether a left row's pairs come from several tasks, so that none is final
 */
record JoinWork(
    Search search,
    PairLayout layout,
    JoinMetrics metrics,
    Kernels kernels,
    long budget,
    long rivals,
    Basis basis,
    Carriage carriage,
    boolean isMerged)
    implements Serializable {
  JoinWork withoutAxes() {
    return new JoinWork(search, layout, metrics, kernels, budget, rivals, null, carriage, isMerged);
  }

  Ranking ranking() {
    return search.ranking();
  }

  /** What the best pairs of one left row take. */
  long bytesOfMatches() {
    return TopK.bytesPerRow(ranking(), rivals);
  }

  RowBlock newBlock(JoinSide side) {
    return new RowBlock(side, search.score().precision());
  }

  /** Left rows, a chunk at a time. Each lasts until the next is asked for. */
  Iterator<Seekers> chunks(Iterator<? extends InternalRow> rows) {
    RowBlock chunk = newBlock(layout.left());
    return Iterators.whileAny(
        rows, () -> seekers(chunk.fill(rows, budget, bytesOfMatches(), true)));
  }

  /** Rows that are known to fit in memory. */
  Seekers whole(Iterator<? extends InternalRow> rows) {
    return seekers(newBlock(layout.left()).fill(rows));
  }

  private Seekers seekers(RowBlock block) {
    return new Seekers(block, new TopK<>(block.rows, ranking(), carriage.isHeldBySearch()));
  }
}
