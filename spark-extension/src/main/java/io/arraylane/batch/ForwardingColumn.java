package io.arraylane.batch;

import io.arraylane.type.Nesting;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** A view of a column that another owns. A subclass decides what each row stands for. */
public abstract class ForwardingColumn extends ColumnVector {
  private static final List<Class<?>> FORWARDED =
      List.of(
          NumericType.class,
          BooleanType.class,
          StringType.class,
          BinaryType.class,
          DateType.class,
          TimestampType.class,
          TimestampNTZType.class,
          AnsiIntervalType.class,
          CalendarIntervalType.class,
          NullType.class,
          VariantType.class,
          ArrayType.class,
          MapType.class);

  final ColumnVector source;

  ForwardingColumn(ColumnVector source) {
    this(source.dataType(), source);
  }

  ForwardingColumn(DataType type, ColumnVector source) {
    super(type);
    this.source = source;
  }

  /** False for a type of a newer Spark, whose getter this class does not forward. */
  public static boolean canForward(DataType type) {
    if (type instanceof UserDefinedType<?> custom) {
      return canForward(custom.sqlType());
    }
    return type instanceof StructType
        ? Nesting.parts(type).stream().allMatch(ForwardingColumn::canForward)
        : FORWARDED.stream().anyMatch(kind -> kind.isInstance(type));
  }

  /** The row of the source that stands for this one. */
  abstract int at(int row);

  abstract int rows();

  @Override
  public final void close() {}

  @Override
  public boolean hasNull() {
    return source.hasNull();
  }

  @Override
  public final int numNulls() {
    return (int) IntStream.range(0, rows()).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return source.isNullAt(at(row));
  }

  @Override
  public final boolean getBoolean(int row) {
    return source.getBoolean(at(row));
  }

  @Override
  public final byte getByte(int row) {
    return source.getByte(at(row));
  }

  @Override
  public final short getShort(int row) {
    return source.getShort(at(row));
  }

  @Override
  public final int getInt(int row) {
    return source.getInt(at(row));
  }

  @Override
  public final long getLong(int row) {
    return source.getLong(at(row));
  }

  @Override
  public final float getFloat(int row) {
    return source.getFloat(at(row));
  }

  @Override
  public final double getDouble(int row) {
    return source.getDouble(at(row));
  }

  @Override
  public final ColumnarArray getArray(int row) {
    return source.getArray(at(row));
  }

  @Override
  public final ColumnarMap getMap(int row) {
    return source.getMap(at(row));
  }

  @Override
  public final Decimal getDecimal(int row, int precision, int scale) {
    return source.getDecimal(at(row), precision, scale);
  }

  @Override
  public final UTF8String getUTF8String(int row) {
    return source.getUTF8String(at(row));
  }

  @Override
  public final byte[] getBinary(int row) {
    return source.getBinary(at(row));
  }

  @Override
  public final CalendarInterval getInterval(int row) {
    return source.getInterval(at(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return source.getChild(ordinal);
  }
}
