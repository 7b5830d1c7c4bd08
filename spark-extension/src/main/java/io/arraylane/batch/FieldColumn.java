package io.arraylane.batch;

import org.apache.spark.sql.vectorized.ColumnVector;

/** A field of a column of structs. Where the struct is NULL, its own column need not say so. */
public final class FieldColumn extends ForwardingColumn {
  final ColumnVector struct;

  public FieldColumn(ColumnVector struct, int ordinal) {
    super(struct.getChild(ordinal));
    this.struct = struct;
  }

  @Override
  int at(int row) {
    return row;
  }

  @Override
  int rows() {
    throw new UnsupportedOperationException("A field does not know how many rows it has");
  }

  @Override
  public boolean hasNull() {
    return struct.hasNull() || super.hasNull();
  }

  @Override
  public boolean isNullAt(int row) {
    return struct.isNullAt(row) || super.isNullAt(row);
  }
}
