package io.arraylane.kernel;

/** Adds a vector into running totals, element by element, with the bits that Java's + gives. */
public abstract sealed class Totals permits ScalarTotals, SimdTotals {

  /** Adds as many values as there are totals. */
  public abstract void add(float[] values, int from, double[] totals);

  public abstract void add(double[] values, int from, double[] totals);
}
