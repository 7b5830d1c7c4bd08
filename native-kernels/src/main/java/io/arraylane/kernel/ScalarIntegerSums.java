package io.arraylane.kernel;

/** The fallback and the reference. */
final class ScalarIntegerSums extends IntegerSums {
  @Override
  public long dot(byte[] a, int aFrom, byte[] b, int bFrom, int size) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += (long) a[aFrom + i] * b[bFrom + i];
    }
    return sum;
  }

  @Override
  public long dot(short[] a, int aFrom, short[] b, int bFrom, int size) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += (long) a[aFrom + i] * b[bFrom + i];
    }
    return sum;
  }
}
