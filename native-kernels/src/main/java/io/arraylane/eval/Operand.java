package io.arraylane.eval;

import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/**
 * Copies a flat or constant argument into borrowed longs or doubles, from index 0, so that a
 * function needs a loop for two types, not seven. The function may overwrite the copy.
 */
public final class Operand {
  private Operand() {}

  /** The flat vector itself, or the one row of a constant. */
  public static FlatVector flat(ValueVector vector) {
    return (FlatVector) (vector instanceof ConstantVector constant ? constant.value() : vector);
  }

  /** For BOOLEAN and the integer types. */
  public static long[] longs(ValueVector vector, Scratch scratch) {
    int rows = vector.rows();
    FlatVector flat = flat(vector);
    long[] out = scratch.longs(rows);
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

  public static double[] doubles(ValueVector vector, Scratch scratch) {
    int rows = vector.rows();
    FlatVector flat = flat(vector);
    double[] out = scratch.doubles(rows);
    if (vector instanceof ConstantVector) {
      Arrays.fill(out, 0, rows, flat.doubleAt(0));
    } else {
      widen(flat.type(), flat.values(), flat.offset(), out, rows);
    }
    return out;
  }

  /** For moving values of any type: integers as they are, and the raw bits of the rest. */
  public static long[] bits(ValueVector vector, Scratch scratch) {
    FlatVector flat = flat(vector);
    if (!flat.type().isFloating()) {
      return longs(vector, scratch);
    }
    long[] out = scratch.longs(vector.rows());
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

  /** Longs in SQL's order of the values: NaN equals NaN and is highest, and -0.0 equals 0.0. */
  public static long[] sortKeys(ValueVector vector, Scratch scratch) {
    if (!flat(vector).type().isFloating()) {
      return longs(vector, scratch);
    }
    int rows = vector.rows();
    long[] out = scratch.longs(rows);
    if (vector instanceof ConstantVector) {
      Arrays.fill(out, 0, rows, sortKey(flat(vector).doubleAt(0)));
      return out;
    }
    double[] values = doubles(vector, scratch);
    for (int i = 0; i < rows; i++) {
      out[i] = sortKey(values[i]);
    }
    return out;
  }

  /** 1 if {@code a < b}, else 0: the sign of the difference, corrected for overflow. No branch. */
  public static int isLess(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  private static long sortKey(double value) {
    // Adding 0.0 turns -0.0 into 0.0. Flipping a negative number's other bits reverses their order.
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
