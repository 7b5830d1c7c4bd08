package io.arraylane.exec;

import io.arraylane.compat.Errors;
import io.arraylane.compat.Partitions;
import io.arraylane.compat.Scala;
import io.arraylane.plan.Search;
import io.arraylane.search.Ranking;
import java.io.IOException;
import java.util.Iterator;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;

/**
 * Merges partial results into each left row's best, in Spark's sorter, which spills. For one use.
 */
final class BestPairs {
  /** The position of the pair that stands for a left row without a match, in an outer join. */
  static final long UNMATCHED = Long.MAX_VALUE;

  private final Search search;
  private final UnsafeExternalRowSorter sorter;
  private long leftNumber = -1;
  private long lastPosition;
  private long taken;

  BestPairs(Search search, PairLayout layout) {
    this.search = search;
    UnsafeExternalRowSorter.PrefixComputer byLeftRow =
        new UnsafeExternalRowSorter.PrefixComputer() {
          private final Prefix prefix = new Prefix();

          @Override
          public Prefix computePrefix(InternalRow pair) {
            prefix.value = pair.getLong(PairLayout.LEFT_NUMBER);
            return prefix;
          }
        };
    try {
      sorter =
          UnsafeExternalRowSorter.create(
              layout.schema(),
              RowOrdering.createNaturalAscendingOrdering(
                  Scala.seqOf(DataTypes.LongType, DataTypes.LongType)),
              PrefixComparators.LONG,
              byLeftRow,
              SparkEnv.get().memoryManager().pageSizeBytes(),
              false);
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  BestPairs addAll(Iterator<UnsafeRow> pairs) {
    try {
      while (pairs.hasNext()) {
        sorter.insertRow(pairs.next());
      }
      return this;
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  Iterator<UnsafeRow> iterator() {
    try {
      return Partitions.each(
          Scala.iterator(sorter.sort().filter(this::isAmongBest)), UnsafeRow.class::cast);
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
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
