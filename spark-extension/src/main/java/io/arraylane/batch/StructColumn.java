package io.arraylane.batch;

import io.arraylane.vector.Validity;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Structs whose fields come from several places. It owns nothing. */
public final class StructColumn extends ForwardingColumn {
  private final ColumnVector[] fields;
  private final Validity validity;
  private final int rows;

  public StructColumn(StructType type, ColumnVector[] fields, Validity validity, int rows) {
    super(type, fields[0]);
    this.fields = fields;
    this.validity = validity;
    this.rows = rows;
  }

  @Override
  int at(int row) {
    return row;
  }

  @Override
  int rows() {
    return rows;
  }

  @Override
  public boolean hasNull() {
    return !validity.isAllValid();
  }

  @Override
  public boolean isNullAt(int row) {
    return !validity.isValid(row);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return fields[ordinal];
  }
}
