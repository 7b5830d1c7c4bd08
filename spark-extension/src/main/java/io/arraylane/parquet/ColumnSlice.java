package io.arraylane.parquet;

import io.arraylane.batch.CoreColumn;
import io.arraylane.compat.HeapArrays;
import io.arraylane.type.Primitives;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Some consecutive rows of a column that Spark's reader owns. */
final class ColumnSlice extends ColumnVector {
  private final ColumnVector column;
  private final int from;
  private final int rows;
  private final ColumnVector[] fields;

  private ColumnSlice(ColumnVector column, int from, int rows) {
    super(column.dataType());
    this.column = column;
    this.from = from;
    this.rows = rows;
    fields = new ColumnVector[type instanceof StructType struct ? struct.length() : 0];
  }

  /** Shares memory, in a form that kernels read in place where there is one. */
  static ColumnVector of(ColumnVector column, int from, int rows) {
    if (from == 0 || column instanceof ConstantColumnVector) {
      return column;
    }
    Primitive type = Primitives.of(column.dataType()).orElse(null);
    Object values = type == null ? null : HeapArrays.values(column, type);
    if (values == null) {
      return new ColumnSlice(column, from, rows);
    }
    Validity validity =
        column.hasNull() ? Validity.of(HeapArrays.nulls(column)).slice(from) : Validity.ALL_VALID;
    return new CoreColumn(column.dataType(), new FlatVector(type, values, from, rows, validity));
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return column.hasNull();
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, rows).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return column.isNullAt(from + row);
  }

  @Override
  public boolean getBoolean(int row) {
    return column.getBoolean(from + row);
  }

  @Override
  public byte getByte(int row) {
    return column.getByte(from + row);
  }

  @Override
  public short getShort(int row) {
    return column.getShort(from + row);
  }

  @Override
  public int getInt(int row) {
    return column.getInt(from + row);
  }

  @Override
  public long getLong(int row) {
    return column.getLong(from + row);
  }

  @Override
  public float getFloat(int row) {
    return column.getFloat(from + row);
  }

  @Override
  public double getDouble(int row) {
    return column.getDouble(from + row);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return column.getArray(from + row);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return column.getMap(from + row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return column.getDecimal(from + row, precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return column.getUTF8String(from + row);
  }

  @Override
  public byte[] getBinary(int row) {
    return column.getBinary(from + row);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    // The elements of lists and maps are not numbered by row; the parts of other types are.
    if (type instanceof ArrayType || type instanceof MapType) {
      return column.getChild(ordinal);
    }
    if (ordinal >= fields.length) {
      return new ColumnSlice(column.getChild(ordinal), from, rows);
    }
    if (fields[ordinal] == null) {
      fields[ordinal] = new ColumnSlice(column.getChild(ordinal), from, rows);
    }
    return fields[ordinal];
  }
}
