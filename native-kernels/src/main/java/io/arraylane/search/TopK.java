package io.arraylane.search;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * The pairs that some rows have admitted, in the order that they came. Those that are since beaten
 * go whenever the list is full, which is cheaper than to keep each row's pairs in order.
 */
public final class TopK<T> {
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
  public record Match<T>(int row, T other, long otherId, Double score, long position) {}

  private final SearchRows<T> rows;
  private final Cutoffs cutoffs;
  private final boolean keepsOthers;
  private final Function<T, Object> distinctBy;
  private int[] owners = new int[64];
  private long[] ids = new long[64];
  private long[] scores = new long[64];
  private long[] positions = new long[64];
  private Object[] others = new Object[64];
  private int size;

  /** Without {@code keepsOthers}, a match has only the id of its other row. */
  public TopK(SearchRows<T> rows, Ranking ranking, boolean keepsOthers) {
    this(rows, ranking, keepsOthers, null);
  }

  /**
   * @param distinctBy if not null, a row keeps only its best match among the other rows for which
   *     this gives equal values
   */
  public TopK(
      SearchRows<T> rows, Ranking ranking, boolean keepsOthers, Function<T, Object> distinctBy) {
    this.rows = rows;
    this.keepsOthers = keepsOthers;
    this.distinctBy = distinctBy;
    cutoffs =
        distinctBy == null
            ? new Cutoffs(ranking, rows.count())
            : new DistinctCutoffs(ranking, rows.count());
  }

  /** If so, k good pairs do not prove that a worse one is out, as they may share a value. */
  boolean isDistinct() {
    return distinctBy != null;
  }

  /** What a search needs for the best pairs of one row, which meets at most so many. */
  public static long bytesPerRow(Ranking ranking, long rightRows) {
    long deferred =
        ranking.ranks() && ranking.k() <= Candidates.MAX_K
            ? Candidates.bytesPerRow(ranking.k())
            : 0;
    return Math.min(ranking.k(), rightRows) * BYTES_PER_PAIR + deferred;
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

  boolean offer(int row, T other, long id, Double score, long position) {
    if (!(cutoffs instanceof DistinctCutoffs distinct
        ? distinct.admit(row, position, id, distinctBy.apply(other))
        : cutoffs.admit(row, position, id))) {
      return false;
    }
    if (size == owners.length) {
      makeRoom();
    }
    owners[size] = row;
    ids[size] = id;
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
      ids = Arrays.copyOf(ids, capacity);
      scores = Arrays.copyOf(scores, capacity);
      positions = Arrays.copyOf(positions, capacity);
      others = Arrays.copyOf(others, capacity);
    }
  }

  private void dropBeaten() {
    int kept = 0;
    for (int at = 0; at < size; at++) {
      if (cutoffs.holds(owners[at], positions[at], ids[at])) {
        owners[kept] = owners[at];
        ids[kept] = ids[at];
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
      public Match<T> next() {
        return match(at++);
      }
    };
  }

  /** As {@link #take}, with each row's matches together. */
  public Iterator<List<Match<T>>> takeByRow() {

    dropBeaten();
    long[] order = new long[size];
    Arrays.setAll(order, at -> (long) owners[at] << Integer.SIZE | at);
    Arrays.sort(order);
    size = 0;
    return new Iterator<>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < order.length;
      }

      @Override
      public List<Match<T>> next() {
        List<Match<T>> matches = new ArrayList<>();
        int row = owners[(int) order[next]];
        while (next < order.length && owners[(int) order[next]] == row) {
          matches.add(match((int) order[next++]));
        }
        return matches;
      }
    };
  }

  @SuppressWarnings("unchecked")
  private Match<T> match(int at) {
    Double score = scores[at] == NO_SCORE ? null : Double.longBitsToDouble(scores[at]);
    return new Match<>(owners[at], (T) others[at], ids[at], score, positions[at]);
  }

  /** As {@link #matches}, but the list forgets them. Later pairs must still beat them. */
  public Iterator<Match<T>> take() {
    Iterator<Match<T>> matches = matches();
    size = 0;
    return matches;
  }
}
