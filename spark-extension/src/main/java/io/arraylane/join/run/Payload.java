package io.arraylane.join.run;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** What a block keeps of a row beside its embedding. */
public final class Payload {
  /** Null once the search no longer needs them. */
  UnsafeRow columns;

  /** Null unless the join keeps one match for each value. */
  final UnsafeRow distinctValue;

  /** In an approximate join, the cells that the row lies in, sorted. */
  int[] cells;

  Payload(UnsafeRow columns, UnsafeRow distinctValue) {
    this.columns = columns;
    this.distinctValue = distinctValue;
  }

  /** Of two rows that share a cell. */
  int firstCellSharedWith(Payload other) {
    int at = 0;
    int otherAt = 0;
    while (cells[at] != other.cells[otherAt]) {
      if (cells[at] < other.cells[otherAt]) {
        at++;
      } else {
        otherAt++;
      }
    }
    return cells[at];
  }
}
