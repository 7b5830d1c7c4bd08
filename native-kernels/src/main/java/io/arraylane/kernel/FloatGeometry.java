package io.arraylane.kernel;

/**
 * Vector measures of floats, right over the whole range. A sum that may have overflowed or lost
 * terms to underflow is taken again in double, where no product of floats can do either.
 */
public final class FloatGeometry {
  // A term loses at most 1e-45 to underflow, which is nothing beside a sum of this size.
  private static final double SMALLEST_TRUSTED = 1e-29;
  private static final Reductions WIDE = Kernels.SCALAR.reductions();

  private FloatGeometry() {}

  public static double dot(Reductions sums, float[] a, int aFrom, float[] b, int bFrom, int size) {
    double sum = sums.dot(a, aFrom, b, bFrom, size);
    return isTrusted(sum) ? sum : WIDE.dot(a, aFrom, b, bFrom, size);
  }

  public static double distance(
      Reductions sums, float[] a, int aFrom, float[] b, int bFrom, int size) {
    double sum = sums.squaredDistance(a, aFrom, b, bFrom, size);
    return Math.sqrt(isTrusted(sum) ? sum : WIDE.squaredDistance(a, aFrom, b, bFrom, size));
  }

  /** A difference never underflows, but rounding may carry a sum just past the largest float. */
  public static double l1Distance(
      Reductions sums, float[] a, int aFrom, float[] b, int bFrom, int size) {
    double sum = sums.l1Distance(a, aFrom, b, bFrom, size);
    return sum <= Float.MAX_VALUE ? sum : WIDE.l1Distance(a, aFrom, b, bFrom, size);
  }

  public static void normalize(float[] a, int from, int size, double norm, float[] out) {
    // In double, the reciprocal's rounding is far below a float's last bit.
    double scale = 1 / norm;
    for (int i = 0; i < size; i++) {
      out[i] = (float) (a[from + i] * scale);
    }
  }

  public static void cross(float[] a, int aFrom, float[] b, int bFrom, float[] out) {
    for (int axis = 0; axis < 3; axis++) {
      int next = (axis + 1) % 3;
      int last = (axis + 2) % 3;
      double forward = (double) a[aFrom + next] * b[bFrom + last];
      out[axis] = (float) (forward - (double) a[aFrom + last] * b[bFrom + next]);
    }
  }

  /** Whether the nearest float is the value itself, or differs from it only by rounding. */
  public static boolean isInRange(double value) {
    float magnitude = Math.abs((float) value);
    return !(magnitude < Float.MIN_NORMAL || magnitude > Float.MAX_VALUE) || (float) value == value;
  }

  /** Whether a sum of floats cannot have overflowed, or lost much to underflow. */
  public static boolean isTrusted(double sum) {
    double magnitude = Math.abs(sum);
    return magnitude >= SMALLEST_TRUSTED && magnitude < Double.POSITIVE_INFINITY;
  }
}
