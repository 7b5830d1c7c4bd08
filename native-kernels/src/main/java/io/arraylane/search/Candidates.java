package io.arraylane.search;

import java.util.Arrays;

/**
 * For each row of a block, the pairs that wait for their exact score. Most pairs that enter a row's
 * best k are pushed out again, and to score one means to fetch an embedding from memory. But k
 * pairs whose lower bounds are above another pair's upper bound rule it out with no exact score at
 * all. So pairs wait here, and only those that last are scored.
 */
final class Candidates {
  /** Beyond this, the bounds take more room than they save time. */
  static final int MAX_K = 128;

  private final int k;
  private final int capacity;

  // For each row, its k greatest lower bounds, as a heap whose root is the least.
  private final float[] lowerBounds;

  // For each row, its pairs. The high half of one is its upper bound, as an int that sorts alike.
  // The low half is its other row.
  private final long[] pairs;
  private final int[] counts;

  // The rows that may have pairs, in the order of their first.
  private final int[] rows;
  private final boolean[] isListed;
  private int rowCount;

  Candidates(int blockRows, int k) {
    this.k = k;
    capacity = capacity(k);
    lowerBounds = new float[blockRows * k];
    Arrays.fill(lowerBounds, Float.NEGATIVE_INFINITY);
    pairs = new long[Math.multiplyExact(blockRows, capacity)];
    counts = new int[blockRows];
    rows = new int[blockRows];
    isListed = new boolean[blockRows];
  }

  /** With 16-bit tiles, about 3k pairs of real embeddings are too close to tell apart. */
  private static int capacity(int k) {
    return 5 * k + 6;
  }

  static int bytesPerRow(int k) {
    return k * Float.BYTES + capacity(k) * Long.BYTES + 2 * Integer.BYTES + 1;
  }

  /** The row has k pairs that are sure to be at least this close. */
  float cutoff(int row) {
    return lowerBounds[row * k];
  }

  /**
   * Adds a pair that counts, and whose closeness lies between the bounds.
   *
   * @return false if the row's pairs must be scored now, since it has room for few more
   */
  boolean add(int row, int other, float lower, float upper) {
    if (!isListed[row]) {
      isListed[row] = true;
      rows[rowCount++] = row;
    }
    pairs[row * capacity + counts[row]++] =
        (long) sortable(Float.floatToRawIntBits(upper)) << Integer.SIZE | other;
    if (lower > cutoff(row)) {
      replaceLeast(row * k, lower);
    }
    return counts[row] < capacity || dropBeaten(row) < capacity - capacity / 8;
  }

  private void replaceLeast(int root, float lower) {
    int at = 0;
    for (int child = 1; child < k; child = 2 * at + 1) {
      child += child + 1 < k && lowerBounds[root + child + 1] < lowerBounds[root + child] ? 1 : 0;
      if (lowerBounds[root + child] >= lower) {
        break;
      }
      lowerBounds[root + at] = lowerBounds[root + child];
      at = child;
    }
    lowerBounds[root + at] = lower;
  }

  private int dropBeaten(int row) {
    long least =
        (long) sortable(Float.floatToRawIntBits(Math.nextDown(cutoff(row)))) << Integer.SIZE;
    int from = row * capacity;
    int end = from + counts[row];
    int kept = from;
    for (int at = from; at < end; at++) {
      long pair = pairs[at];
      pairs[kept] = pair;
      kept += pair >= least ? 1 : 0;
    }
    counts[row] = kept - from;
    return counts[row];
  }

  /** Takes the pairs of one row, in the order of their upper bounds, from the greatest. */
  interface Receiver {
    /** Announces a pair that will soon be received. */
    void prefetch(int other);

    /** Returns whether it wants the row's next pair. */
    boolean receive(int row, int other, float upper);
  }

  /** Hands over the row's pairs that may still be among its best, and forgets them. */
  void drain(int row, Receiver receiver) {
    int from = row * capacity;
    int end = from + dropBeaten(row);
    counts[row] = 0;
    Arrays.sort(pairs, from, end);
    for (int at = end - 1; at >= Math.max(from, end - k - k / 2); at--) {
      receiver.prefetch((int) pairs[at]);
    }
    for (int at = end - 1; at >= from; at--) {
      float upper = Float.intBitsToFloat(sortable((int) (pairs[at] >> Integer.SIZE)));
      if (!receiver.receive(row, (int) pairs[at], upper)) {
        return;
      }
    }
  }

  /** Rows that came together often share their neighbours, which then stay in the cache. */
  void drainAll(Receiver receiver) {
    for (int at = 0; at < rowCount; at++) {
      isListed[rows[at]] = false;
      drain(rows[at], receiver);
    }
    rowCount = 0;
  }

  /** Makes a float's bits sort as it does, and back again. */
  private static int sortable(int bits) {
    return bits ^ (bits >> 31 >>> 1);
  }
}
