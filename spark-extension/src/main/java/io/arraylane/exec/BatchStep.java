package io.arraylane.exec;

import io.arraylane.batch.SelectedColumn;
import io.arraylane.vector.Selection;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What an operator does with some rows of a batch. For one task. */
interface BatchStep {
  /** Takes at least one row. The result lasts until the next call. */
  ColumnarBatch apply(ColumnarBatch input, Selection rows);

  /** The result for a batch of no rows. */
  default ColumnarBatch empty(ColumnarBatch input) {
    return SelectedColumn.of(input, Selection.range(0, 0));
  }

  /** Throws the failed row's error, once {@link #hasDeferredError} holds. */
  default void raiseDeferredError() {}

  /** Whether the last result stopped short at a row that failed. */
  default boolean hasDeferredError() {
    return false;
  }
}
