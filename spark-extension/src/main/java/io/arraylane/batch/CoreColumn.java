package io.arraylane.batch;

import io.arraylane.function.value.CoreBacked;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Shows a core vector to Spark, without a copy. It owns nothing, so closing it does nothing. */
public final class CoreColumn extends ColumnVector implements CoreBacked {
  private final ValueVector vector;
  private final Validity validity;
  private final SequenceVector lists;
  private final CoreColumn elements;
  private final Object values;
  private final int offset;
  // Row r is row r * stride of the plain vector: 1, or 0 for a constant.
  private final int stride;
  // Spark asks whenever it copies a list, and the answer takes a scan.
  private Boolean hasNull;

  public CoreColumn(DataType type, ValueVector vector) {
    super(type);
    this.vector = vector;
    ValueVector plain = vector instanceof ConstantVector constant ? constant.value() : vector;
    stride = vector instanceof ConstantVector ? 0 : 1;
    if (plain instanceof FlatVector flat) {
      validity = flat.validity();
      values = flat.values();
      offset = flat.offset();
      lists = null;
      elements = null;
    } else {
      lists = (SequenceVector) plain;
      validity = lists.validity();
      elements =
          new CoreColumn(
              type instanceof ArrayType list ? list.elementType() : DataTypes.ByteType,
              lists.elements());
      values = null;
      offset = 0;
    }
  }

  @Override
  public ValueVector vector() {
    return vector;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    if (hasNull == null) {
      hasNull = !validity.isValid(0, stride == 0 ? 1 : vector.rows());
    }
    return hasNull;
  }

  @Override
  public int numNulls() {
    int count = 0;
    for (int row = 0; row < vector.rows(); row++) {
      count += isNullAt(row) ? 1 : 0;
    }
    return count;
  }

  @Override
  public boolean isNullAt(int row) {
    return !validity.isValid(row * stride);
  }

  @Override
  public boolean getBoolean(int row) {
    return getByte(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return ((byte[]) values)[offset + row * stride];
  }

  @Override
  public short getShort(int row) {
    return ((short[]) values)[offset + row * stride];
  }

  @Override
  public int getInt(int row) {
    return ((int[]) values)[offset + row * stride];
  }

  @Override
  public long getLong(int row) {
    return ((long[]) values)[offset + row * stride];
  }

  @Override
  public float getFloat(int row) {
    return ((float[]) values)[offset + row * stride];
  }

  @Override
  public double getDouble(int row) {
    return ((double[]) values)[offset + row * stride];
  }

  @Override
  public byte[] getBytes(int row, int count) {
    return (byte[]) copy(Primitive.BYTE, row, count);
  }

  @Override
  public short[] getShorts(int row, int count) {
    return (short[]) copy(Primitive.SHORT, row, count);
  }

  @Override
  public int[] getInts(int row, int count) {
    return (int[]) copy(Primitive.INT, row, count);
  }

  @Override
  public long[] getLongs(int row, int count) {
    return (long[]) copy(Primitive.LONG, row, count);
  }

  @Override
  public float[] getFloats(int row, int count) {
    return (float[]) copy(Primitive.FLOAT, row, count);
  }

  @Override
  public double[] getDoubles(int row, int count) {
    return (double[]) copy(Primitive.DOUBLE, row, count);
  }

  /**
   * A NULL's slot is left zero, because Spark copies the array into a row and compares rows as
   * bytes.
   */
  private Object copy(Primitive primitive, int row, int count) {
    Object copy = primitive.allocate(count);
    if (stride == 1 && validity.isValid(row, count)) {
      System.arraycopy(values, offset + row, copy, 0, count);
      return copy;
    }
    for (int i = 0; i < count; i++) {
      if (!isNullAt(row + i)) {
        System.arraycopy(values, offset + (row + i) * stride, copy, i, 1);
      }
    }
    return copy;
  }

  @Override
  public boolean[] getBooleans(int row, int count) {
    boolean[] copy = new boolean[count];
    for (int i = 0; i < count; i++) {
      copy[i] = !isNullAt(row + i) && getBoolean(row + i);
    }
    return copy;
  }

  @Override
  public ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(elements, lists.start(row * stride), lists.size(row * stride));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return elements;
  }

  @Override
  public ColumnarMap getMap(int row) {
    throw notHeld();
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    throw notHeld();
  }

  @Override
  public UTF8String getUTF8String(int row) {
    throw notHeld();
  }

  @Override
  public byte[] getBinary(int row) {
    return (byte[]) ValueCopier.toSpark(vector, row, type);
  }

  private UnsupportedOperationException notHeld() {
    return new UnsupportedOperationException("The column holds " + type.simpleString());
  }
}
