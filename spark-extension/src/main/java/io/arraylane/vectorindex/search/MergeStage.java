package io.arraylane.vectorindex.search;

import io.arraylane.interop.Iterators;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Keeps the best pairs of each left row, from all the stages that found any. */
record MergeStage(PairLayout layout, StoredRows lefts, List<StoredRows> pairs, SQLMetric rowCount)
    implements StoredRows.Task<Slice, InternalRow> {

  @Override
  public Iterator<InternalRow> run(Slice buckets) {
    Iterator<UnsafeRow> all =
        Iterators.concat(
            Iterators.flatten(pairs.iterator(), stage -> stage.open(buckets)),
            () -> layout.search().outer() ? alone(buckets) : Collections.emptyIterator());
    Iterator<UnsafeRow> sorted =
        RowSorter.byId(
            all,
            PairLayout.COLUMNS,
            Comparator.<UnsafeRow>comparingLong(pair -> pair.getLong(PairLayout.ORDER))
                .thenComparingLong(pair -> pair.getLong(PairLayout.ADDRESS)));
    Ranker ranker = new Ranker();
    return Iterators.each(Iterators.filter(sorted, ranker::keeps), ranker::output);
  }

  private Iterator<UnsafeRow> alone(Slice buckets) {
    PairLayout.Evaluator evaluator = layout.evaluator();
    return Iterators.each(lefts.open(buckets), left -> evaluator.alone(left).to(0).row());
  }

  private final class Ranker {
    private final Ranking ranking = layout.search().ranking();
    // A left row that was searched twice may have found a pair twice. Only a limited one can be.
    private final Set<Long> addresses = new HashSet<>();
    private long left = -1;
    private int rank;

    boolean keeps(UnsafeRow pair) {
      if (pair.getLong(StoredRows.ID) != left) {
        left = pair.getLong(StoredRows.ID);
        rank = 0;
        addresses.clear();
      }
      long address = pair.getLong(PairLayout.ADDRESS);
      if (address < 0) {
        return rank == 0;
      }
      boolean isKept = !ranking.isLimited() || (rank < ranking.k() && addresses.add(address));
      rank += isKept ? 1 : 0;
      return isKept;
    }

    InternalRow output(UnsafeRow pair) {
      UnsafeRow row = pair.getStruct(PairLayout.OUTPUT, layout.output().size());
      if (layout.rankColumn() >= 0 && rank > 0) {
        row.setInt(layout.rankColumn(), rank);
      }
      rowCount.add(1);
      return row;
    }
  }
}
