package io.arraylane.kernel;

/** Adds a vector into running totals, element by element, with the bits that Java's + gives. */
public abstract sealed class Totals permits ScalarTotals, SimdTotals {
  private static final class Chosen {
    static final Totals SCALAR = new ScalarTotals();
    static final Totals BEST = Simd.loadOr(Totals.class, SCALAR);
  }

  public static Totals choose(boolean simd) {
    return simd ? Chosen.BEST : Chosen.SCALAR;
  }

  /** Adds as many values as there are totals. */
  public abstract void add(float[] values, int from, double[] totals);

  public abstract void add(double[] values, int from, double[] totals);
}
