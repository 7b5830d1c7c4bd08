package io.arraylane.plan;

import io.arraylane.interop.Singletons;
import io.arraylane.search.Ranking;
import org.apache.spark.sql.catalyst.expressions.SortOrder;

/** Translates Spark's sort order into the core's {@link Ranking}. */
public final class Rankings {
  private Rankings() {}

  public static Ranking of(SortOrder order, int k, boolean keepsTies) {
    return of(order, k, keepsTies ? Ranking.Ties.KEPT : Ranking.Ties.BROKEN);
  }

  public static Ranking of(SortOrder order, int k, Ranking.Ties ties) {
    boolean nullsFirst = order.nullOrdering().equals(Singletons.NULLS_FIRST);
    return new Ranking(
        !order.isAscending(), nullsFirst ? Ranking.Nulls.FIRST : Ranking.Nulls.LAST, k, ties);
  }
}
