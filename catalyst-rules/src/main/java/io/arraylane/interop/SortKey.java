package io.arraylane.interop;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.internal.SortOrder;

/** A column of {@code orderBy}, such as {@code col("day").desc()}, taken apart. */
public record SortKey(Column value, boolean ascending, boolean nullsFirst) {
  public static SortKey of(Column column) {
    return column.node() instanceof SortOrder order
        ? new SortKey(
            new Column(order.child()),
            order.sortDirection().sql().equals("ASC"),
            order.nullOrdering().sql().equals("NULLS FIRST"))
        : new SortKey(column, true, true);
  }

  /** Another column, sorted in the same way. */
  public Column sort(Column other) {
    if (ascending) {
      return nullsFirst ? other.asc_nulls_first() : other.asc_nulls_last();
    }
    return nullsFirst ? other.desc_nulls_first() : other.desc_nulls_last();
  }

  /** True if one value sorts before the other; else false or NULL. */
  public Column precedes(Column one, Column other) {
    Column byNull =
        nullsFirst ? one.isNull().and(other.isNotNull()) : one.isNotNull().and(other.isNull());
    return (ascending ? one.lt(other) : one.gt(other)).or(byNull);
  }
}
