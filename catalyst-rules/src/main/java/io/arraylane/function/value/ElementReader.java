package io.arraylane.function.value;

import io.arraylane.function.metric.EmbeddingSlot;
import io.arraylane.shim.HeapArrays;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;

/**
 * Reads the numbers or booleans of one Spark array at a time: in place where they lie in a Java
 * array, else as a copy. Decimals are read as DOUBLE. Not for use by two threads.
 */
public final class ElementReader {
  private final Primitive type;
  private final DecimalType decimal;
  private final ColumnView inPlace;
  private final Buffer ownValues = new Buffer();
  private final Buffer ownStates = new Buffer();

  // The array last read, in fields so that reading allocates nothing.
  private Object values;
  private int from;
  private boolean hasNull;

  public ElementReader(DataType elementType) {
    type = Primitives.of(elementType).orElse(Primitive.DOUBLE);
    decimal = elementType instanceof DecimalType each ? each : null;
    inPlace = new ColumnView(type);
  }

  /** A copy is borrowed from {@code lender}. If that is null, it lasts until the next read. */
  public void readInto(ArrayData array, EmbeddingSlot slot, Scratch lender) {
    locate(array, lender);
    slot.borrowFrom(lender);
    if (hasNull) {
      slot.loadWithNull(array.numElements());
    } else {
      slot.load(type, values, from, array.numElements());
    }
  }

  /** Valid until the next read, and for no longer than {@code array} is. */
  public FlatVector read(ArrayData array) {
    return read(array, null);
  }

  /** A copy is borrowed from {@code lender}. If that is null, it lasts until the next read. */
  public FlatVector read(ArrayData array, Scratch lender) {
    locate(array, lender);
    int size = array.numElements();
    Validity validity = Validity.ALL_VALID;
    if (hasNull) {
      byte[] states = (byte[]) ownStates.reserveOrBorrow(Primitive.BYTE, size, lender);
      for (int i = 0; i < size; i++) {
        states[i] = array.isNullAt(i) ? Validity.NULL : Validity.VALID;
      }
      validity = Validity.of(states);
    }
    return new FlatVector(type, values, from, size, validity);
  }

  private void locate(ArrayData array, Scratch lender) {
    int size = array.numElements();
    if (decimal == null && array instanceof UnsafeArrayData unsafe) {
      long header = UnsafeArrayData.calculateHeaderPortionInBytes(size);
      Object base = unsafe.getBaseObject();
      // The header is the length, then a bit for each element that is set if it is NULL.
      long nullBits = 0;
      for (long at = Long.BYTES; at < header; at += Long.BYTES) {
        nullBits |= Platform.getLong(base, unsafe.getBaseOffset() + at);
      }
      hasNull = nullBits != 0;
      copyMemory(base, unsafe.getBaseOffset() + header, size, lender);
    } else if (decimal != null
        || !(array instanceof ColumnarArray each && locateInColumn(each, lender))) {
      copyEach(array, size, lender);
    }
  }

  private boolean locateInColumn(ColumnarArray array, Scratch lender) {
    ColumnVector column = HeapArrays.elements(array);
    int start = HeapArrays.start(array);
    int size = array.numElements();
    if (inPlace.of(column) instanceof FlatVector flat) {
      values = flat.values();
      from = flat.offset() + start;
      hasNull = !flat.validity().isValid(start, size);
      return true;
    }
    if (column instanceof OffHeapColumnVector offHeap && !offHeap.hasDictionary()) {
      hasNull = false;
      for (int i = 0; column.hasNull() && !hasNull && i < size; i++) {
        hasNull = column.isNullAt(start + i);
      }
      copyMemory(null, offHeap.valuesNativeAddress() + (long) start * type.bytes(), size, lender);
      return true;
    }
    return false;
  }

  private void reserve(int size, Scratch lender) {
    values = ownValues.reserveOrBorrow(type, size, lender);
    from = 0;
  }

  private void copyMemory(Object base, long address, int size, Scratch lender) {
    reserve(size, lender);
    Platform.copyMemory(base, address, values, arrayBase(type), (long) size * type.bytes());
  }

  private void copyEach(ArrayData array, int size, Scratch lender) {
    reserve(size, lender);
    hasNull = false;
    for (int i = 0; i < size; i++) {
      if (array.isNullAt(i)) {
        hasNull = true;
      } else if (decimal != null) {
        ((double[]) values)[i] =
            array.getDecimal(i, decimal.precision(), decimal.scale()).toDouble();
      } else {
        copyOne(type, array, i, values, i);
      }
    }
  }

  /** Copies a value that is not NULL into the array that {@code type} names. */
  public static void copyOne(
      Primitive type, SpecializedGetters source, int ordinal, Object target, int at) {
    switch (type) {
      case BOOLEAN -> ((byte[]) target)[at] = (byte) (source.getBoolean(ordinal) ? 1 : 0);
      case BYTE -> ((byte[]) target)[at] = source.getByte(ordinal);
      case SHORT -> ((short[]) target)[at] = source.getShort(ordinal);
      case INT -> ((int[]) target)[at] = source.getInt(ordinal);
      case LONG -> ((long[]) target)[at] = source.getLong(ordinal);
      case FLOAT -> ((float[]) target)[at] = source.getFloat(ordinal);
      case DOUBLE -> ((double[]) target)[at] = source.getDouble(ordinal);
    }
  }

  /** A copy in the layout that Spark's row writers move in bulk. */
  public static UnsafeArrayData toUnsafeArray(FlatVector elements) {
    int size = elements.rows();
    int bytes = elements.type().bytes();
    UnsafeArrayData array = UnsafeArrayData.createFreshArray(size, bytes);
    Platform.copyMemory(
        elements.values(),
        arrayBase(elements.type()) + (long) elements.offset() * bytes,
        array.getBaseObject(),
        array.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(size),
        (long) size * bytes);
    if (!elements.validity().isValid(0, size)) {
      for (int i = 0; i < size; i++) {
        if (elements.state(i) != Validity.VALID) {
          // Rows are compared as bytes, so a NULL's slot must be zero.
          clear(array, i, bytes);
          array.setNullAt(i);
        }
      }
    }
    return array;
  }

  private static void clear(UnsafeArrayData array, int index, int bytes) {
    switch (bytes) {
      case 1 -> array.setByte(index, (byte) 0);
      case 2 -> array.setShort(index, (short) 0);
      case 4 -> array.setInt(index, 0);
      default -> array.setLong(index, 0);
    }
  }

  private static long arrayBase(Primitive type) {
    return switch (type) {
      case BOOLEAN, BYTE -> Platform.BYTE_ARRAY_OFFSET;
      case SHORT -> Platform.SHORT_ARRAY_OFFSET;
      case INT -> Platform.INT_ARRAY_OFFSET;
      case LONG -> Platform.LONG_ARRAY_OFFSET;
      case FLOAT -> Platform.FLOAT_ARRAY_OFFSET;
      case DOUBLE -> Platform.DOUBLE_ARRAY_OFFSET;
    };
  }
}
