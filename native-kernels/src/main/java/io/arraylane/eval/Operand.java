package io.arraylane.eval;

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
public final class Operand {
  private final Buffer longs = new Buffer();
  private final Buffer doubles = new Buffer();

  /** The flat vector itself, or the one row of a constant. */
  public static FlatVector flat(ValueVector vector) {
    return (FlatVector) (vector instanceof ConstantVector constant ? constant.value() : vector);
  }

  /** For BOOLEAN and the integer types. */
  public long[] longs(ValueVector vector) {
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

  public double[] doubles(ValueVector vector) {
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

  /** For moving values of any type: integers as they are, and the raw bits of the rest. */
  public long[] bits(ValueVector vector) {
    FlatVector flat = flat(vector);
    if (!flat.type().isFloating()) {
      return longs(vector);
    }
    long[] out = longs.longs(vector.rows());
    int from = flat.offset();
    int count = flat.rows();
    if (flat.values() instanceof float[] values) {
      for (int i = 0; i < count; i++) {
        out[i] = Float.floatToRawIntBits(values[from + i]);
      }
    } else if (flat.values() instanceof double[] values) {
      for (int i = 0; i < count; i++) {
        out[i] = Double.doubleToRawLongBits(values[from + i]);
      }
    }
    if (count < vector.rows()) {
      Arrays.fill(out, count, vector.rows(), out[0]);
    }
    return out;
  }

  /** The array that {@link #longs} would return, with unspecified contents. */
  public long[] scratch(int rows) {
    return longs.longs(rows);
  }

  /** Longs that compare as SQL compares the values: NaN is equal and highest, and zeros are one. */
  public long[] sortKeys(ValueVector vector) {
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

  /** 1 or 0, without a branch. The second term undoes an overflow of the difference. */
  public static int isLess(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  private static long sortKey(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ (bits >> 63 >>> 1);
  }

  public static void widen(Primitive type, Object source, int from, double[] out, int count) {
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

  public static void narrow(double[] values, float[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = (float) values[i];
    }
  }

  /** The inverse of {@link #bits}. An integer that does not fit wraps around. */
  static void narrow(long[] values, Primitive type, Object target, int count) {
    switch (type) {
      case BOOLEAN, BYTE -> {
        byte[] out = (byte[]) target;
        for (int i = 0; i < count; i++) {
          out[i] = (byte) values[i];
        }
      }
      case SHORT -> {
        short[] out = (short[]) target;
        for (int i = 0; i < count; i++) {
          out[i] = (short) values[i];
        }
      }
      case INT -> {
        int[] out = (int[]) target;
        for (int i = 0; i < count; i++) {
          out[i] = (int) values[i];
        }
      }
      case LONG -> System.arraycopy(values, 0, target, 0, count);
      case FLOAT -> {
        float[] out = (float[]) target;
        for (int i = 0; i < count; i++) {
          out[i] = Float.intBitsToFloat((int) values[i]);
        }
      }
      case DOUBLE -> {
        double[] out = (double[]) target;
        for (int i = 0; i < count; i++) {
          out[i] = Double.longBitsToDouble(values[i]);
        }
      }
    }
  }
}
