package io.arraylane.dedup;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Which rows are removed, and in favour of which.
 *
 * <p>Usually one self-join lists the pairs, and {@link OrderedSweep} decides. But of each of the
 * {@link DenseClusters}, only the first few members take part in that join. The others wait, and
 * are then compared with the kept rows alone. If each has an earlier kept row within the threshold,
 * all of them are removed, and so could not have removed any row: the result is exact. Otherwise
 * the first of those that have none are admitted to the join, and the check is repeated.
 */
final class Survivors {
  private static final int FIRST_ADMITTED = 64;
  // Each round admits four times as many, and after the last, all that still wait.
  private static final int MAX_ROUNDS = 8;

  private final OrderedRows rows;
  private final PairSearch search;
  private final List<Records> pairs = new ArrayList<>();
  private final Records removed;

  /** Runs the jobs. */
  Survivors(OrderedRows rows, PairSearch search) {
    this.rows = rows;
    this.search = search;
    removed =
        DenseClusters.members(rows, search)
            .map(members -> inRounds(members.rdd()))
            .orElseGet(() -> sweepWith(search.among(rows.originals())));
  }

  /** A later copy of a row is always removed: by that row, or by whatever removes that row. */
  JavaRDD<long[]> kept() {
    return Records.without(rows.originals(), removed.rdd());
  }

  /**
   * Each removed row with its nearest earlier kept row. A row that was removed from the start may
   * have none, and then has {@link Partners#NONE}.
   */
  JavaRDD<long[]> removed() {
    JavaRDD<long[]> others = Records.concat(rows.copies(), rows.alreadyRemoved());
    if (others.count() == 0) {
      return removed.rdd();
    }
    JavaRDD<long[]> matched = search.nearestEarlier(others, kept()).rdd();
    JavaRDD<long[]> unmatched =
        Records.without(rows.alreadyRemoved(), matched)
            .map(row -> new long[] {row[0], Partners.NONE});
    return Records.concat(removed.rdd(), Records.concat(matched, unmatched));
  }

  private Records inRounds(JavaRDD<long[]> members) {
    long limit = (long) Math.ceil(FIRST_ADMITTED * Math.min(1, rows.cluster.scale()));
    Records waiting = DenseClusters.after(members, limit, rows.tasks);
    JavaRDD<long[]> admitted = Records.without(rows.originals(), waiting.rdd());
    Records decided = sweepWith(search.among(admitted));
    for (int round = 1; waiting.count() > 0; round++) {
      decided =
          sweepWith(search.nearestEarlier(waiting.rdd(), Records.without(admitted, decided.rdd())));
      JavaRDD<long[]> uncovered = Records.without(waiting.rdd(), decided.rdd());
      if (uncovered.count() == 0) {
        break;
      }
      limit *= 4;
      JavaRDD<long[]> next =
          round == MAX_ROUNDS
              ? waiting.rdd()
              : Records.without(uncovered, DenseClusters.after(uncovered, limit, rows.tasks).rdd());
      pairs.add(search.among(next));
      decided = sweepWith(search.between(next, admitted));
      waiting = Records.byKey(Records.without(waiting.rdd(), next), 2, rows.tasks);
      admitted = Records.without(rows.originals(), waiting.rdd());
    }
    return decided;
  }

  private Records sweepWith(Records more) {
    pairs.add(more);
    return OrderedSweep.removed(pairs, rows.cluster, rows.tasks);
  }
}
