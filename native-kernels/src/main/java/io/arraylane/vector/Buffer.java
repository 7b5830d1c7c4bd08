package io.arraylane.vector;

/** A primitive array that is reused from call to call, and grows when asked for more. */
public final class Buffer {
  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

  private Primitive type;
  private Object array;
  private int capacity;

  /** An array of at least {@code length}, with unspecified contents. */
  public Object reserve(Primitive wanted, int length) {
    return grow(wanted, length, 0);
  }

  /** An array of at least {@code length}, in which the first {@code kept} values are unchanged. */
  public Object grow(Primitive wanted, int length, int kept) {
    if (wanted != type || length > capacity) {
      int doubled = (int) Math.min(MAX_LENGTH, 2L * capacity);
      capacity = Math.max(length, wanted == type ? doubled : 0);
      Object larger = wanted.allocate(capacity);
      if (kept > 0) {
        System.arraycopy(array, 0, larger, 0, kept);
      }
      type = wanted;
      array = larger;
    }
    return array;
  }

  public byte[] bytes(int length) {
    return (byte[]) reserve(Primitive.BYTE, length);
  }

  public int[] ints(int length) {
    return (int[]) reserve(Primitive.INT, length);
  }

  public long[] longs(int length) {
    return (long[]) reserve(Primitive.LONG, length);
  }

  public float[] floats(int length) {
    return (float[]) reserve(Primitive.FLOAT, length);
  }

  public double[] doubles(int length) {
    return (double[]) reserve(Primitive.DOUBLE, length);
  }
}
