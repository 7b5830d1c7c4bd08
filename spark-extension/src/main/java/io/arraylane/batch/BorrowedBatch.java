package io.arraylane.batch;

import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A batch over columns that the operator below still owns, and frees. */
public final class BorrowedBatch extends ColumnarBatch {
  public BorrowedBatch(ColumnVector[] columns, int rows) {
    super(columns, rows);
  }

  @Override
  public void close() {}

  @Override
  public void closeIfFreeable() {}
}
