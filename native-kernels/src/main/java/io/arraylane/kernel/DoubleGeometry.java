package io.arraylane.kernel;

/**
 * Vector measures of doubles, right over the whole range. A sum that may have overflowed or lost
 * terms to underflow is taken again as a {@link ScaledSum}.
 */
public final class DoubleGeometry {
  // The product of two trusted sums is in range too, which the cosine relies on.
  private static final double SMALLEST_TRUSTED = 1e-150;
  private static final double LARGEST_TRUSTED = 1e150;

  private DoubleGeometry() {}

  public static double dot(
      Reductions sums, double[] a, int aFrom, double[] b, int bFrom, int size) {
    double sum = sums.dot(a, aFrom, b, bFrom, size);
    return isTrusted(sum) ? sum : ScaledSum.ofProducts(a, aFrom, b, bFrom, size).value();
  }

  public static double distance(
      Reductions sums, double[] a, int aFrom, double[] b, int bFrom, int size) {
    double sum = sums.squaredDistance(a, aFrom, b, bFrom, size);
    if (isTrusted(sum)) {
      return Math.sqrt(sum);
    }
    // A gap that overflows is rightly infinite: the distance is no smaller.
    double[] gaps = new double[size];
    for (int i = 0; i < size; i++) {
      gaps[i] = a[aFrom + i] - b[bFrom + i];
    }
    return ScaledSum.norm(gaps, 0, size).value();
  }

  /** {@code square} is the vector's unguarded dot product with itself, here and below. */
  public static double norm(double[] a, int from, int size, double square) {
    return isTrusted(square) ? Math.sqrt(square) : ScaledSum.norm(a, from, size).value();
  }

  /** Not clamped. Neither vector is zero. */
  public static double cosine(
      Reductions sums,
      double[] a,
      int aFrom,
      double aSquare,
      double[] b,
      int bFrom,
      double bSquare,
      int size) {
    double sum = sums.dot(a, aFrom, b, bFrom, size);
    if (isTrusted(sum) && isTrusted(aSquare) && isTrusted(bSquare)) {
      return sum / Math.sqrt(aSquare * bSquare);
    }
    ScaledSum dot = ScaledSum.ofProducts(a, aFrom, b, bFrom, size);
    ScaledSum aa = ScaledSum.ofProducts(a, aFrom, a, aFrom, size);
    ScaledSum bb = ScaledSum.ofProducts(b, bFrom, b, bFrom, size);
    return Math.scalb(
        dot.fraction() / Math.sqrt(aa.fraction() * bb.fraction()),
        dot.exponent() - (aa.exponent() + bb.exponent()) / 2);
  }

  public static void normalize(double[] a, int from, int size, double square, double[] out) {
    if (isTrusted(square)) {
      double norm = Math.sqrt(square);
      for (int i = 0; i < size; i++) {
        out[i] = a[from + i] / norm;
      }
      return;
    }
    ScaledSum norm = ScaledSum.norm(a, from, size);
    for (int i = 0; i < size; i++) {
      out[i] = Math.scalb(a[from + i], -norm.exponent()) / norm.fraction();
    }
  }

  public static void cross(double[] a, int aFrom, double[] b, int bFrom, double[] out) {
    for (int axis = 0; axis < 3; axis++) {
      double aNext = a[aFrom + (axis + 1) % 3];
      double aLast = a[aFrom + (axis + 2) % 3];
      double bNext = b[bFrom + (axis + 1) % 3];
      double bLast = b[bFrom + (axis + 2) % 3];
      out[axis] = aNext * bLast - aLast * bNext;
      if (!Double.isFinite(out[axis])) {
        double[] left = {aNext, -aLast};
        out[axis] = ScaledSum.ofProducts(left, 0, new double[] {bLast, bNext}, 0, 2).value();
      }
    }
  }

  private static boolean isTrusted(double sum) {
    double magnitude = Math.abs(sum);
    return magnitude >= SMALLEST_TRUSTED && magnitude <= LARGEST_TRUSTED;
  }
}
