package io.arraylane.vector;

import java.lang.reflect.Array;

/** A primitive array that is reused from call to call, and grows when asked for more. */
public final class Buffer {
  static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

  // Null for a buffer that allocates its own arrays.
  private final Scratch lender;

  private Primitive type;
  private Object array;
  private int capacity;

  public Buffer() {
    this(null);
  }

  Buffer(Scratch lender) {
    this.lender = lender;
  }

  /** An array of at least {@code length}, with unspecified contents. */
  public Object reserve(Primitive wanted, int length) {
    return grow(wanted, length, 0);
  }

  /** As {@link #reserve} if {@code scratch} is null. Otherwise the array is borrowed from it. */
  public Object reserveOrBorrow(Primitive wanted, int length, Scratch scratch) {
    return scratch == null ? reserve(wanted, length) : scratch.array(wanted, length);
  }

  /** An array of at least {@code length}, in which the first {@code kept} values are unchanged. */
  public Object grow(Primitive wanted, int length, int kept) {
    if (wanted != type || length > capacity) {
      int doubled = wanted == type ? (int) Math.min(MAX_LENGTH, 2L * capacity) : 0;
      Object larger =
          lender == null ? wanted.allocate(Math.max(length, doubled)) : lender.take(wanted, length);
      if (kept > 0) {
        System.arraycopy(array, 0, larger, 0, kept);
      }
      empty();
      type = wanted;
      array = larger;
      capacity = Array.getLength(larger);
    }
    return array;
  }

  public byte[] bytes(int length) {
    return (byte[]) reserve(Primitive.BYTE, length);
  }

  public int[] ints(int length) {
    return (int[]) reserve(Primitive.INT, length);
  }

  /** Null while the buffer is empty. */
  Object array() {
    return array;
  }

  int capacity() {
    return capacity;
  }

  long sizeInBytes() {
    return array == null ? 0 : (long) capacity * type.bytes();
  }

  void empty() {
    if (lender != null && array != null) {
      lender.giveBack(type, array);
    }
    type = null;
    array = null;
    capacity = 0;
  }
}
