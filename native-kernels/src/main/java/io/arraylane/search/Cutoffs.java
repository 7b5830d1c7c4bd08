package io.arraylane.search;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * Follows the k best pairs that each of some rows has had so far, to tell which may still end among
 * them. A pair is known by its {@link Ranking#position} and by the id of its other row. The lesser
 * id wins a tie, so the outcome does not depend on the order in which pairs come.
 */
public sealed class Cutoffs permits DistinctCutoffs {
  private record Seen(int row, long position) {}

  private final Ranking ranking;

  // For each row, positions and ids in turn, as a heap whose root is the worst.
  private final long[][] heaps;
  private final int[] sizes;
  private final long[] limits;
  private final Set<Seen> inHeaps = new HashSet<>();

  public Cutoffs(Ranking ranking, int rows) {
    this.ranking = ranking;
    heaps = new long[rows][];
    sizes = new int[rows];
    limits = new long[rows];
    Arrays.fill(limits, Long.MAX_VALUE);
  }

  /** Takes note of a pair, which must be new. False if it is already beaten. */
  public boolean admit(int row, long position, long id) {
    if (!ranking.isLimited()) {
      return true;
    } else if (position > limits[row] || isSatisfied(row)) {
      return false;
    }
    long order = ranking.keepsTies() ? 0 : id;
    if (isFull(row) && position == limits[row] && order >= heaps[row][1]) {
      return ranking.keepsTies();
    }
    if (ranking.ties() == Ranking.Ties.DENSE) {
      if (!inHeaps.add(new Seen(row, position))) {
        return true;
      } else if (isFull(row)) {
        inHeaps.remove(new Seen(row, limits[row]));
      }
    }
    if (isFull(row)) {
      replaceWorst(heaps[row], position, order);
    } else {
      insert(row, position, order);
    }
    limits[row] = isFull(row) ? heaps[row][0] : Long.MAX_VALUE;
    return true;
  }

  /** Whether a pair that was offered to {@link #admit} is among the best so far. */
  public boolean holds(int row, long position, long id) {
    if (!isFull(row)) {
      return true;
    } else if (ranking.ties() == Ranking.Ties.TOTAL) {
      return id == heaps[row][1];
    }
    return position < limits[row]
        || (position == limits[row] && (ranking.keepsTies() || id <= heaps[row][1]));
  }

  /** Whether the row has k pairs that all rank above this one. Ties must be broken. */
  boolean isBeaten(int row, long position, long id) {
    return position > limits[row] || (position == limits[row] && isFull(row) && id > heaps[row][1]);
  }

  /** Whether the row wants no more pairs. */
  boolean isSatisfied(int row) {
    return ranking.ties() == Ranking.Ties.TOTAL && sizes[row] > 0;
  }

  /** The value that a pair must reach to be admitted. */
  double toReach(int row) {
    return ranking.numberAt(limits[row]);
  }

  /** Whether the row has k pairs. */
  public boolean isFull(int row) {
    return ranking.isLimited() && sizes[row] == ranking.k();
  }

  /** A heap grows as pairs come, since k may far exceed the rows of the other side. */
  private void insert(int row, long position, long order) {
    int at = 2 * sizes[row]++;
    if (at == 0) {
      heaps[row] = new long[2 * Math.min(ranking.k(), 16)];
    } else if (at == heaps[row].length) {
      heaps[row] = Arrays.copyOf(heaps[row], 2 * Math.min(ranking.k(), at));
    }
    long[] heap = heaps[row];
    while (at > 0) {
      int parent = (at / 2 - 1) / 2 * 2;
      if (isWorse(heap, parent, position, order)) {
        break;
      }
      set(heap, at, heap[parent], heap[parent + 1]);
      at = parent;
    }
    set(heap, at, position, order);
  }

  private static void replaceWorst(long[] heap, long position, long order) {
    int at = 0;
    for (int child = 2; child < heap.length; child = 2 * at + 2) {
      if (child + 2 < heap.length && isWorse(heap, child + 2, heap[child], heap[child + 1])) {
        child += 2;
      }
      if (!isWorse(heap, child, position, order)) {
        break;
      }
      set(heap, at, heap[child], heap[child + 1]);
      at = child;
    }
    set(heap, at, position, order);
  }

  private static boolean isWorse(long[] heap, int at, long position, long order) {
    return heap[at] > position || (heap[at] == position && heap[at + 1] > order);
  }

  private static void set(long[] heap, int at, long position, long order) {
    heap[at] = position;
    heap[at + 1] = order;
  }
}
