package io.arraylane.search;

import java.util.Arrays;
import java.util.Iterator;

/**
 * The pairs that some rows have admitted, in the order that they came. Those that are since beaten
 * go whenever the list is full, which is cheaper than to keep each row's pairs in order.
 */
public final class Shortlist<T> {
  /** What a pair takes here and in the cutoffs, spare room included. */
  public static final int BYTES_PER_PAIR = 84;

  // Not a NaN that doubleToLongBits gives.
  private static final long NO_SCORE = -1;

  /**
   * A pair, by the place of its row here.
   *
   * @param other null unless the list keeps the other rows
   * @param score null for NULL
   */
  public record Match<T>(int row, T other, long otherNumber, Double score, long position) {}

  private final SearchRows<T> rows;
  private final Cutoffs cutoffs;
  private final boolean keepsOthers;
  private int[] owners = new int[64];
  private long[] numbers = new long[64];
  private long[] scores = new long[64];
  private long[] positions = new long[64];
  private Object[] others = new Object[64];
  private int size;

  /** Without {@code keepsOthers}, a match has only the number of its other row. */
  public Shortlist(SearchRows<T> rows, Ranking ranking, boolean keepsOthers) {
    this.rows = rows;
    this.keepsOthers = keepsOthers;
    cutoffs = new Cutoffs(ranking, rows.count());
  }

  /** What a search needs for the best pairs of one row, which meets at most so many. */
  public static long bytesPerRow(Ranking ranking, long rivals) {
    long deferred =
        ranking.k() <= Deferred.MAX_K ? (long) ranking.k() * Deferred.BYTES_PER_PAIR : 0;
    return Math.min(ranking.k(), rivals) * BYTES_PER_PAIR + deferred;
  }

  public SearchRows<T> rows() {
    return rows;
  }

  /** A caller may admit pairs that were found elsewhere, so that this search must beat them. */
  public Cutoffs cutoffs() {
    return cutoffs;
  }

  /** How many pairs it holds, some perhaps beaten. */
  public int size() {
    return size;
  }

  boolean offer(int row, T other, long number, Double score, long position) {
    if (!cutoffs.admit(row, position, number)) {
      return false;
    }
    if (size == owners.length) {
      makeRoom();
    }
    owners[size] = row;
    numbers[size] = number;
    scores[size] = score == null ? NO_SCORE : Double.doubleToLongBits(score);
    positions[size] = position;
    others[size++] = keepsOthers ? other : null;
    return true;
  }

  private void makeRoom() {
    dropBeaten();
    if (size > owners.length / 3 * 2) {
      int capacity = 2 * size;
      owners = Arrays.copyOf(owners, capacity);
      numbers = Arrays.copyOf(numbers, capacity);
      scores = Arrays.copyOf(scores, capacity);
      positions = Arrays.copyOf(positions, capacity);
      others = Arrays.copyOf(others, capacity);
    }
  }

  private void dropBeaten() {
    int kept = 0;
    for (int at = 0; at < size; at++) {
      if (cutoffs.holds(owners[at], positions[at], numbers[at])) {
        owners[kept] = owners[at];
        numbers[kept] = numbers[at];
        scores[kept] = scores[at];
        positions[kept] = positions[at];
        others[kept++] = others[at];
      }
    }
    Arrays.fill(others, kept, size, null);
    size = kept;
  }

  /** The pairs that are not beaten yet. Valid until the search goes on. */
  public Iterator<Match<T>> matches() {
    dropBeaten();
    int end = size;
    return new Iterator<>() {
      private int at;

      @Override
      public boolean hasNext() {
        return at < end;
      }

      @Override
      @SuppressWarnings("unchecked")
      public Match<T> next() {
        Double score = scores[at] == NO_SCORE ? null : Double.longBitsToDouble(scores[at]);
        return new Match<>(owners[at], (T) others[at], numbers[at], score, positions[at++]);
      }
    };
  }

  /** As {@link #matches}, but the list forgets them. Later pairs must still beat them. */
  public Iterator<Match<T>> take() {
    Iterator<Match<T>> matches = matches();
    size = 0;
    return matches;
  }
}
