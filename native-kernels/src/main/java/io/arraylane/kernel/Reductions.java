package io.arraylane.kernel;

/**
 * Sums over two arrays. They may overflow or underflow in the arrays' own type; {@link
 * FloatGeometry} and {@link DoubleGeometry} guard against that.
 */
public abstract sealed class Reductions permits ScalarReductions, SimdReductions {
  // The narrowest SIMD keeps 16 float sums, so none takes over 64 terms of a block, and its
  // rounding stays under 4e-6 of their magnitudes. Blocks are added pairwise in double.
  private static final int BLOCK = 1024;

  public final double dot(float[] a, int aFrom, float[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockDot(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return dot(a, aFrom, b, bFrom, head) + dot(a, aFrom + head, b, bFrom + head, size - head);
  }

  public final double dot(double[] a, int aFrom, double[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockDot(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return dot(a, aFrom, b, bFrom, head) + dot(a, aFrom + head, b, bFrom + head, size - head);
  }

  public final double squaredDistance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockSquaredDistance(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return squaredDistance(a, aFrom, b, bFrom, head)
        + squaredDistance(a, aFrom + head, b, bFrom + head, size - head);
  }

  public final double squaredDistance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockSquaredDistance(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return squaredDistance(a, aFrom, b, bFrom, head)
        + squaredDistance(a, aFrom + head, b, bFrom + head, size - head);
  }

  public final double l1Distance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockL1Distance(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return l1Distance(a, aFrom, b, bFrom, head)
        + l1Distance(a, aFrom + head, b, bFrom + head, size - head);
  }

  public final double l1Distance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    if (size <= BLOCK) {
      return blockL1Distance(a, aFrom, b, bFrom, size);
    }
    int head = head(size);
    return l1Distance(a, aFrom, b, bFrom, head)
        + l1Distance(a, aFrom + head, b, bFrom + head, size - head);
  }

  /** About half, in whole blocks, so that only the last block has a tail. */
  private static int head(int size) {
    return Integer.highestOneBit(size - 1);
  }

  abstract double blockDot(float[] a, int aFrom, float[] b, int bFrom, int size);

  abstract double blockDot(double[] a, int aFrom, double[] b, int bFrom, int size);

  abstract double blockSquaredDistance(float[] a, int aFrom, float[] b, int bFrom, int size);

  abstract double blockSquaredDistance(double[] a, int aFrom, double[] b, int bFrom, int size);

  abstract double blockL1Distance(float[] a, int aFrom, float[] b, int bFrom, int size);

  abstract double blockL1Distance(double[] a, int aFrom, double[] b, int bFrom, int size);
}
