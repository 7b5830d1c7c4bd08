package io.arraylane.kernel;

/** The fallback and the reference. Floats are widened, so their sums never leave the range. */
final class ScalarReductions extends Reductions {
  // Each loop keeps two sums: one would wait on its own addition, and in double would round too
  // much.

  @Override
  double blockDot(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += (double) a[aFrom + i] * b[bFrom + i];
      odd += (double) a[aFrom + i + 1] * b[bFrom + i + 1];
    }
    return even + odd + (i < size ? (double) a[aFrom + i] * b[bFrom + i] : 0);
  }

  @Override
  double blockDot(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += a[aFrom + i] * b[bFrom + i];
      odd += a[aFrom + i + 1] * b[bFrom + i + 1];
    }
    return even + odd + (i < size ? a[aFrom + i] * b[bFrom + i] : 0);
  }

  @Override
  double blockSquaredDistance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += squaredGap(a[aFrom + i], b[bFrom + i]);
      odd += squaredGap(a[aFrom + i + 1], b[bFrom + i + 1]);
    }
    return even + odd + (i < size ? squaredGap(a[aFrom + i], b[bFrom + i]) : 0);
  }

  @Override
  double blockSquaredDistance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += squaredGap(a[aFrom + i], b[bFrom + i]);
      odd += squaredGap(a[aFrom + i + 1], b[bFrom + i + 1]);
    }
    return even + odd + (i < size ? squaredGap(a[aFrom + i], b[bFrom + i]) : 0);
  }

  @Override
  double blockL1Distance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += absoluteGap(a[aFrom + i], b[bFrom + i]);
      odd += absoluteGap(a[aFrom + i + 1], b[bFrom + i + 1]);
    }
    return even + odd + (i < size ? absoluteGap(a[aFrom + i], b[bFrom + i]) : 0);
  }

  @Override
  double blockL1Distance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double even = 0;
    double odd = 0;
    int i = 0;
    for (; i + 1 < size; i += 2) {
      even += absoluteGap(a[aFrom + i], b[bFrom + i]);
      odd += absoluteGap(a[aFrom + i + 1], b[bFrom + i + 1]);
    }
    return even + odd + (i < size ? absoluteGap(a[aFrom + i], b[bFrom + i]) : 0);
  }

  static double absoluteGap(double a, double b) {
    return Math.abs(a - b);
  }

  static double squaredGap(double a, double b) {
    double gap = a - b;
    return gap * gap;
  }
}
