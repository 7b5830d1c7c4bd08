package io.arraylane.join.cell;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinSide;
import io.arraylane.join.run.PairExpressions;
import io.arraylane.join.run.StoredSide;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Tells which left rows pass the join's conditions with only a small share of the right rows. Their
 * matches lie much farther away than those of other rows, so a common radius does not serve them.
 */
record SelectiveRows(PairExpressions expressions, List<UnsafeRow> rightPayloads)
    implements Serializable {
  private static final int RIGHT_ROWS = 256;
  // A row that passes with 1% of all right rows passes with fewer than this nearly always.
  private static final double MAX_SHARE = 0.03;

  /** Takes no row for selective. */
  static SelectiveRows none(PairExpressions expressions) {
    return new SelectiveRows(expressions, List.of());
  }

  static SelectiveRows sampling(JoinContext context, StoredSide right) {
    PairExpressions expressions = context.expressions();
    if (!expressions.hasFilter()) {
      return none(expressions);
    }
    JoinSide side = right.side();
    Set<Integer> columns = expressions.searchedColumns(false);
    RDD<UnsafeRow> rows =
        Partitions.map(
            right.sample(
                Math.min(RIGHT_ROWS, CellPlanner.SAMPLE_BYTES / 8.0 / right.size().rowBytes()),
                context.cluster()),
            UnsafeRow.class,
            (partition, input) -> Iterators.each(input, side.keepingOnly(columns)::apply));
    return new SelectiveRows(
        expressions, right.collect(rows).stream().map(row -> side.payload(row).copy()).toList());
  }

  /** For one thread: a test of a left payload. */
  Predicate<UnsafeRow> test() {
    if (rightPayloads.isEmpty()) {
      return left -> false;
    }
    BiPredicate<UnsafeRow, UnsafeRow> filter = expressions.filter().orElseThrow();
    int enough = (int) Math.ceil(MAX_SHARE * rightPayloads.size());
    return left -> {
      int passed = 0;
      for (int at = 0; at < rightPayloads.size() && passed < enough; at++) {
        passed += passes(filter, left, rightPayloads.get(at)) ? 1 : 0;
      }
      return passed < enough;
    };
  }

  /** These two rows may have other keys, so the join itself might never meet this error. */
  private static boolean passes(
      BiPredicate<UnsafeRow, UnsafeRow> filter, UnsafeRow left, UnsafeRow right) {
    try {
      return filter.test(left, right);
    } catch (RuntimeException notThisJoinsError) {
      return true;
    }
  }
}
