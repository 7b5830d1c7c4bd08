package io.arraylane.index;

import java.util.Arrays;

/**
 * Keeps the smallest few keys of each of many lists. Keys are appended, and a full list is cut back
 * by quickselect, which costs less for each key than a heap does.
 */
final class SmallestKeys {
  private int most;
  private int capacity;
  private long[] keys = {};
  private int[] counts = {};
  private float[] limits = {};

  /** Keys sort by the value, which must not be negative, and then by the number. */
  static long key(float value, int number) {
    return (long) Float.floatToRawIntBits(value) << Integer.SIZE | number;
  }

  static float value(long key) {
    return Float.intBitsToFloat((int) (key >>> Integer.SIZE));
  }

  static int number(long key) {
    return (int) key;
  }

  void reset(int lists, int most) {
    this.most = most;
    capacity = Math.max(2 * most, 32);
    if (keys.length < lists * capacity) {
      keys = new long[lists * capacity];
    }
    counts = new int[lists];
    limits = new float[lists];
    Arrays.fill(limits, Float.POSITIVE_INFINITY);
  }

  void add(int list, long key) {
    keys[list * capacity + counts[list]] = key;
    if (++counts[list] == capacity) {
      trim(list);
    }
  }

  /** A value above this cannot be among the smallest. */
  float limit(int list) {
    return limits[list];
  }

  long get(int list, int at) {
    return keys[list * capacity + at];
  }

  /** Leaves the smallest keys, with the largest of them last if the list is full. Counts them. */
  int trim(int list) {
    if (counts[list] >= most) {
      int start = list * capacity;
      select(start, start + counts[list] - 1, start + most - 1);
      counts[list] = most;
      limits[list] = value(keys[start + most - 1]);
    }
    return counts[list];
  }

  /** Puts at {@code target} the key that sorting would, with the smaller keys before it. */
  private void select(int first, int last, int target) {
    long[] all = keys;
    int low = first;
    int high = last;
    while (low < high) {
      long pivot = all[target];
      all[target] = all[high];
      int split = low;
      for (int at = low; at < high; at++) {
        // The comparison cannot be predicted, so it is done without a branch.
        long key = all[at];
        all[at] = all[split];
        all[split] = key;
        split += (int) ((key - pivot) >>> 63);
      }
      all[high] = all[split];
      all[split] = pivot;
      low = split <= target ? split + 1 : low;
      high = split >= target ? split - 1 : high;
    }
  }
}
