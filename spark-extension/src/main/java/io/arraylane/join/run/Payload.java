package io.arraylane.join.run;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** What a block keeps of a row beside its embedding. */
public final class Payload {
  /** Null once the search no longer needs them. */
  UnsafeRow columns;

  /** Null unless the join keeps one match for each value. */
  final UnsafeRow distinctValue;

  Payload(UnsafeRow columns, UnsafeRow distinctValue) {
    this.columns = columns;
    this.distinctValue = distinctValue;
  }
}
