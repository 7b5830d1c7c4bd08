package io.arraylane.vector;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Arrays;

/** Idle primitive arrays, shelved by type and length. Each length is a power of two. */
final class ArrayPool {
  private static final int SHORTEST = 16;

  @SuppressWarnings({"unchecked", "rawtypes"}) // Java has no generic arrays.
  private final ArrayDeque<Object>[] shelves =
      new ArrayDeque[Primitive.values().length * Integer.SIZE];

  private long bytes;

  /** The length of the array that serves a request. */
  static int capacityFor(int length) {
    long power = (long) Integer.highestOneBit(Math.max(SHORTEST, length) - 1) << 1;
    return (int) Math.max(length, Math.min(Buffer.MAX_LENGTH, power));
  }

  long bytes() {
    return bytes;
  }

  /** Null if no such array is idle. The one last put comes first, since it may be in cache. */
  Object poll(Primitive type, int capacity) {
    Object array = shelf(type, capacity).pollLast();
    bytes -= array == null ? 0 : (long) capacity * type.bytes();
    return array;
  }

  void put(Primitive type, Object array) {
    int capacity = Array.getLength(array);
    shelf(type, capacity).addLast(array);
    bytes += (long) capacity * type.bytes();
  }

  void clear() {
    Arrays.fill(shelves, null);
    bytes = 0;
  }

  private ArrayDeque<Object> shelf(Primitive type, int capacity) {
    @SuppressWarnings("EnumOrdinal") // The index never leaves this object.
    int index = type.ordinal() * Integer.SIZE + Integer.numberOfLeadingZeros(capacity - 1);
    if (shelves[index] == null) {
      shelves[index] = new ArrayDeque<>();
    }
    return shelves[index];
  }
}
