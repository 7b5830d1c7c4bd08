package io.arraylane.search;

import java.util.Arrays;

/**
 * Pairs that wait for their exact score. Most pairs that enter a row's best k are pushed out again,
 * and to score one means to fetch two embeddings from memory. Where the tiles give a pair's merit
 * closely, its least merit can raise the row's bar, and only the pairs that last need a score.
 */
final class Deferred {
  /** Beyond this, the bounds take more room than they save time. */
  static final int MAX_K = 128;

  /** For each of the k of a row: a bound, and room for two pairs. */
  static final int BYTES_PER_PAIR = 28;

  /** Takes a pair that lasted. */
  interface Receiver {
    void receive(int row, int other);
  }

  private final int k;
  private final Receiver receiver;

  // For each row, its k greatest least merits, as a heap whose root is the smallest.
  private final float[] bounds;

  private final int[] rows;
  private final int[] others;
  private final float[] merits;
  private int size;

  Deferred(int rowCount, int k, Receiver receiver) {
    this.k = k;
    this.receiver = receiver;
    bounds = new float[rowCount * k];
    Arrays.fill(bounds, Float.NEGATIVE_INFINITY);
    rows = new int[2 * rowCount * k + 1];
    others = new int[rows.length];
    merits = new float[rows.length];
  }

  /** So many pairs of the row are sure to have at least this merit. */
  float bar(int row) {
    return bounds[row * k];
  }

  /** A pair that counts, and whose merit lies between these. */
  void add(int row, int other, float least, float most) {
    if (size == rows.length) {
      dropBeaten();
      if (size > rows.length / 4 * 3) {
        // Near ties, which only exact scores can part.
        flush();
      }
    }
    rows[size] = row;
    others[size] = other;
    merits[size++] = most;
    int root = row * k;
    if (least > bounds[root]) {
      int at = 0;
      for (int child = 1; child < k; child = 2 * at + 1) {
        child += child + 1 < k && bounds[root + child + 1] < bounds[root + child] ? 1 : 0;
        if (bounds[root + child] >= least) {
          break;
        }
        bounds[root + at] = bounds[root + child];
        at = child;
      }
      bounds[root + at] = least;
    }
  }

  /** Hands over the pairs that may still be among the best. */
  void flush() {
    dropBeaten();
    for (int at = 0; at < size; at++) {
      receiver.receive(rows[at], others[at]);
    }
    size = 0;
  }

  private void dropBeaten() {
    int kept = 0;
    for (int at = 0; at < size; at++) {
      rows[kept] = rows[at];
      others[kept] = others[at];
      merits[kept] = merits[at];
      kept += merits[at] >= bar(rows[at]) ? 1 : 0;
    }
    size = kept;
  }
}
