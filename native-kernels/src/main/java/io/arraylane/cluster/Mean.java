package io.arraylane.cluster;

import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;

/** The weighted mean of vectors of one type and size, added up in DOUBLE. */
public final class Mean {
  private final Kernels kernels;
  private Primitive type;
  private double[] totals;
  private long weight;

  public Mean(Kernels kernels) {
    this.kernels = kernels;
  }

  /** Adds a vector that stands for so many rows. */
  public void add(FlatVector vector, long rows) {
    if (totals == null) {
      type = vector.type();
      totals = new double[vector.rows()];
    }
    if (rows == 1 && vector.values() instanceof float[] floats) {
      kernels.totals().add(floats, vector.offset(), totals);
    } else {
      double[] values = Vectors.doubles(vector);
      for (int i = 0; i < values.length; i++) {
        totals[i] += values[i] * (double) rows;
      }
    }
    weight += rows;
  }

  public long weight() {
    return weight;
  }

  /** In the vectors' own type. At least one has been added. */
  public FlatVector value() {
    double[] mean = new double[totals.length];
    double divisor = (double) weight;
    for (int i = 0; i < mean.length; i++) {
      mean[i] = totals[i] / divisor;
    }
    return Vectors.rounded(mean, type);
  }
}
