package io.arraylane.shim;

import io.arraylane.vector.Primitive;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/**
 * Read-only access to the private arrays behind Spark's vectors, whose public getters allocate and
 * copy. Spark replaces these arrays as a vector grows, so ask again for each batch.
 */
public final class HeapArrays {
  private static final VarHandle NULLS = field(OnHeapColumnVector.class, "nulls", byte[].class);
  private static final VarHandle BYTES = field(OnHeapColumnVector.class, "byteData", byte[].class);
  private static final VarHandle SHORTS =
      field(OnHeapColumnVector.class, "shortData", short[].class);
  private static final VarHandle INTS = field(OnHeapColumnVector.class, "intData", int[].class);
  private static final VarHandle LONGS = field(OnHeapColumnVector.class, "longData", long[].class);
  private static final VarHandle FLOATS =
      field(OnHeapColumnVector.class, "floatData", float[].class);
  private static final VarHandle DOUBLES =
      field(OnHeapColumnVector.class, "doubleData", double[].class);
  private static final VarHandle COLUMN = field(ColumnarArray.class, "data", ColumnVector.class);
  private static final VarHandle START = field(ColumnarArray.class, "offset", int.class);

  private HeapArrays() {}

  /** The column's values, or null unless it holds them, decoded, in a Java array. */
  public static Object values(ColumnVector column, Primitive type) {
    // A column that the file lacks is all NULL without a flag being set.
    if (!(column instanceof OnHeapColumnVector heap) || heap.hasDictionary() || heap.isAllNull()) {
      return null;
    }
    return switch (type) {
      case BOOLEAN, BYTE -> (byte[]) BYTES.get(heap);
      case SHORT -> (short[]) SHORTS.get(heap);
      case INT -> (int[]) INTS.get(heap);
      case LONG -> (long[]) LONGS.get(heap);
      case FLOAT -> (float[]) FLOATS.get(heap);
      case DOUBLE -> (double[]) DOUBLES.get(heap);
    };
  }

  /** 1 for each NULL row of a column that has {@link #values}. */
  public static byte[] nulls(ColumnVector column) {
    return (byte[]) NULLS.get((OnHeapColumnVector) column);
  }

  /** The column that holds the array's elements. */
  public static ColumnVector elements(ColumnarArray array) {
    return (ColumnVector) COLUMN.get(array);
  }

  /** Where the array starts in {@link #elements}. */
  public static int start(ColumnarArray array) {
    return (int) START.get(array);
  }

  private static VarHandle field(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Arraylane does not know this Spark's " + owner.getSimpleName(), e);
    }
  }
}
