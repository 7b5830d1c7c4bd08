package io.arraylane.cluster;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;

/**
 * Arithmetic on the vectors of k-means. They stay in the user's own coordinates, as FLOAT or as
 * DOUBLE, so that no two distinct vectors are ever rounded to one.
 */
public final class Vectors {
  private Vectors() {}

  /** FLOAT stays as it is. Every other type becomes DOUBLE. */
  public static FlatVector floating(FlatVector vector) {
    return vector.type().isFloating() ? vector : FlatVector.of(Primitive.DOUBLE, doubles(vector));
  }

  /** Not finite if an element is not. */
  public static double norm(FlatVector vector, Kernels kernels) {
    int from = vector.offset();
    int size = vector.rows();
    if (vector.values() instanceof float[] floats) {
      return Math.sqrt(FloatGeometry.dot(kernels.reductions(), floats, from, floats, from, size));
    }
    double[] values = (double[]) vector.values();
    double square = kernels.reductions().dot(values, from, values, from, size);
    return DoubleGeometry.norm(values, from, size, square);
  }

  /** Of two vectors of one type and size. */
  public static double distance(FlatVector a, FlatVector b, Kernels kernels) {
    return a.values() instanceof float[] floats
        ? FloatGeometry.distance(
            kernels.reductions(), floats, a.offset(), (float[]) b.values(), b.offset(), a.rows())
        : DoubleGeometry.distance(
            kernels.reductions(),
            (double[]) a.values(),
            a.offset(),
            (double[]) b.values(),
            b.offset(),
            a.rows());
  }

  /** At length 1. The zero vector is as near to one direction as to another, and gets the first. */
  public static FlatVector normalized(FlatVector vector, Kernels kernels) {
    double[] values = doubles(vector);
    if (vector.type() == Primitive.DOUBLE) {
      // After this, multiples of a vector are equal to the last bit. FLOAT's rounding does as much.
      double largest = 0;
      for (double value : values) {
        largest = Math.max(largest, Math.abs(value));
      }
      for (int i = 0; i < values.length && largest > 0; i++) {
        values[i] /= largest;
      }
    }
    double square = kernels.reductions().dot(values, 0, values, 0, values.length);
    if (square == 0) {
      values[0] = 1;
    } else {
      DoubleGeometry.normalize(values, 0, values.length, square, values);
    }
    return rounded(values, vector.type());
  }

  static FlatVector rounded(double[] values, Primitive type) {
    if (type == Primitive.DOUBLE) {
      return FlatVector.of(type, values);
    }
    float[] narrow = new float[values.length];
    Operand.narrow(values, narrow, values.length);
    return FlatVector.of(type, narrow);
  }

  static double[] doubles(FlatVector vector) {
    double[] values = new double[vector.rows()];
    Operand.widen(vector.type(), vector.values(), vector.offset(), values, values.length);
    return values;
  }
}
