package io.arraylane.kernel;

/** The fallback and the reference. */
final class ScalarTotals extends Totals {
  @Override
  public void add(float[] values, int from, double[] totals) {
    for (int i = 0; i < totals.length; i++) {
      totals[i] += values[from + i];
    }
  }

  @Override
  public void add(double[] values, int from, double[] totals) {
    for (int i = 0; i < totals.length; i++) {
      totals[i] += values[from + i];
    }
  }
}
