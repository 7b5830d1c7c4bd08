package io.arraylane.function;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/**
 * Reads one flat or constant argument as longs or doubles from index 0, so that a function needs a
 * loop for two types, not seven. Each call may overwrite what the last returned.
 */
final class Lanes {
  private final Buffer longs = new Buffer();
  private final Buffer doubles = new Buffer();

  /** The flat vector itself, or the one row of a constant. */
  static FlatVector flat(ValueVector vector) {
    return (FlatVector) (vector instanceof ConstantVector constant ? constant.value() : vector);
  }

  /** For BOOLEAN and the integer types. */
  long[] longs(ValueVector vector) {
    int rows = vector.rows();
    FlatVector flat = flat(vector);
    long[] out = longs.longs(rows);
    int from = flat.offset();
    if (vector instanceof ConstantVector) {
      Arrays.fill(out, 0, rows, flat.longAt(0));
    } else if (flat.values() instanceof int[] values) {
      for (int i = 0; i < rows; i++) {
        out[i] = values[from + i];
      }
    } else if (flat.values() instanceof byte[] values) {
      for (int i = 0; i < rows; i++) {
        out[i] = values[from + i];
      }
    } else if (flat.values() instanceof short[] values) {
      for (int i = 0; i < rows; i++) {
        out[i] = values[from + i];
      }
    } else {
      System.arraycopy(flat.values(), from, out, 0, rows);
    }
    return out;
  }

  double[] doubles(ValueVector vector) {
    int rows = vector.rows();
    FlatVector flat = flat(vector);
    double[] out = doubles.doubles(rows);
    if (vector instanceof ConstantVector) {
      Arrays.fill(out, 0, rows, flat.doubleAt(0));
    } else {
      widen(flat.type(), flat.values(), flat.offset(), out, rows);
    }
    return out;
  }

  /** Longs that compare as SQL compares the values: NaN is equal and highest, and zeros are one. */
  long[] sortKeys(ValueVector vector) {
    if (!flat(vector).type().isFloating()) {
      return longs(vector);
    }
    int rows = vector.rows();
    long[] out = longs.longs(rows);
    if (vector instanceof ConstantVector) {
      Arrays.fill(out, 0, rows, sortKey(flat(vector).doubleAt(0)));
      return out;
    }
    double[] values = doubles(vector);
    for (int i = 0; i < rows; i++) {
      out[i] = sortKey(values[i]);
    }
    return out;
  }

  static long sortKey(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }

  static void widen(Primitive type, Object source, int from, double[] out, int count) {
    switch (type) {
      case BOOLEAN, BYTE -> {
        byte[] values = (byte[]) source;
        for (int i = 0; i < count; i++) {
          out[i] = values[from + i];
        }
      }
      case SHORT -> {
        short[] values = (short[]) source;
        for (int i = 0; i < count; i++) {
          out[i] = values[from + i];
        }
      }
      case INT -> {
        int[] values = (int[]) source;
        for (int i = 0; i < count; i++) {
          out[i] = values[from + i];
        }
      }
      case LONG -> {
        long[] values = (long[]) source;
        for (int i = 0; i < count; i++) {
          out[i] = (double) values[from + i];
        }
      }
      case FLOAT -> {
        float[] values = (float[]) source;
        for (int i = 0; i < count; i++) {
          out[i] = values[from + i];
        }
      }
      case DOUBLE -> System.arraycopy(source, from, out, 0, count);
    }
  }

  static void narrow(double[] values, float[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (float) values[i];
    }
  }
}
