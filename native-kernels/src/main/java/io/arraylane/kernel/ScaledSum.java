package io.arraylane.kernel;

/** {@code fraction * 2^exponent}: a sum that need not fit in a double. The slow path. */
record ScaledSum(double fraction, int exponent) {
  /** The dot product, with every term scaled by the power of two that brings the largest near 1. */
  static ScaledSum ofProducts(double[] a, int aFrom, double[] b, int bFrom, int size) {
    int top = Integer.MIN_VALUE;
    double unbounded = 0;
    for (int i = 0; i < size; i++) {
      double x = a[aFrom + i];
      double y = b[bFrom + i];
      if (!Double.isFinite(x) || !Double.isFinite(y)) {
        unbounded += x * y;
      } else if (x != 0 && y != 0) {
        top = Math.max(top, Math.getExponent(x) + Math.getExponent(y));
      }
    }
    if (unbounded != 0 || top == Integer.MIN_VALUE) {
      return new ScaledSum(unbounded, 0);
    }
    // Kahan's compensation keeps a long sum within the accuracy bound.
    double sum = 0;
    double lost = 0;
    for (int i = 0; i < size; i++) {
      double x = a[aFrom + i];
      if (x != 0) {
        int shift = Math.getExponent(x);
        double term = Math.scalb(x, -shift) * Math.scalb(b[bFrom + i], shift - top) - lost;
        double next = sum + term;
        lost = (next - sum) - term;
        sum = next;
      }
    }
    return new ScaledSum(sum, top);
  }

  static ScaledSum norm(double[] a, int from, int size) {
    ScaledSum square = ofProducts(a, from, a, from, size);
    return new ScaledSum(Math.sqrt(square.fraction), square.exponent / 2);
  }

  double value() {
    return Math.scalb(fraction, exponent);
  }
}
