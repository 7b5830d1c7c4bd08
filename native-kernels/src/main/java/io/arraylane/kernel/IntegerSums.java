package io.arraylane.kernel;

/** Exact sums over bytes, and over the shorts in which Spark holds unsigned bytes. */
public abstract sealed class IntegerSums permits ScalarIntegerSums, SimdIntegerSums {
  public abstract long dot(byte[] a, int aFrom, byte[] b, int bFrom, int size);

  public abstract long dot(short[] a, int aFrom, short[] b, int bFrom, int size);

  public final long l1Distance(byte[] a, int aFrom, byte[] b, int bFrom, int size) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += Math.abs(a[aFrom + i] - b[bFrom + i]);
    }
    return sum;
  }

  public final long l1Distance(short[] a, int aFrom, short[] b, int bFrom, int size) {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += Math.abs(a[aFrom + i] - b[bFrom + i]);
    }
    return sum;
  }
}
