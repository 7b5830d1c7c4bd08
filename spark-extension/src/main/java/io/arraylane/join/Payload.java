package io.arraylane.join;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** A copy of the columns that the join needs of one row. */
final class Payload {
  final UnsafeRow row;

  /** Whether it has gone ahead to the task that attaches it. */
  boolean isSent;

  Payload(UnsafeRow row) {
    this.row = row;
  }
}
