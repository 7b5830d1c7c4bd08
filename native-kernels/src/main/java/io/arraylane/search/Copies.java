package io.arraylane.search;

import io.arraylane.kernel.Reductions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Finds the rows of a group that have the same embedding. Such rows tie with each other, so no
 * bound can rule out any of their pairs. Instead, one of them stands for all in the search, and the
 * {@link Refiner} goes through the copies only until a row has enough of them.
 */
final class Copies {
  // To miss a copy costs only time. So when many hashes collide, the search for one is cut short.
  private static final int MAX_PROBES = 8;

  // From this size on, an inner product with random weights is the quicker hash.
  private static final int LONG_EMBEDDING = 16;

  private final SearchRows<?> rows;
  private final Reductions sums;
  private final IntToLongFunction order;
  private float[] weights = {};

  // By row. A hash is 0 until it is needed.
  private int[] hashes;
  private int[][] copies;

  private final List<Integer> representatives = new ArrayList<>();

  /** {@code order} gives a row's key, by which copies are sorted. */
  Copies(SearchRows<?> rows, Reductions sums, IntToLongFunction order) {
    this.rows = rows;
    this.sums = sums;
    this.order = order;
  }

  /** The rows that this one stands for, itself included, or null if it stands for no other. */
  int[] of(int row) {
    return copies == null ? null : copies[row];
  }

  /** Forgets the last group. */
  void clear() {
    if (!representatives.isEmpty()) {
      representatives.forEach(row -> copies[row] = null);
      representatives.clear();
    }
  }

  /** Returns the group without its repeated embeddings. The first of equal rows stands for all. */
  int[] collapse(int[] group) {
    if (hashes == null) {
      hashes = new int[rows.count()];
    }
    // A hash table of places in the group, plus 1. Each row's copies are a linked list of the same.
    int[] table = new int[4 * Integer.highestOneBit(group.length)];
    int[] next = new int[group.length];
    int[] distinct = new int[group.length];
    int count = 0;
    for (int at = 0; at < group.length; at++) {
      int first = findOrInsert(table, group, at);
      if (first == at) {
        distinct[count++] = at;
      } else {
        next[at] = next[first];
        next[first] = at + 1;
      }
    }
    if (count == group.length) {
      return group;
    }
    int[] kept = new int[count];
    for (int at = 0; at < count; at++) {
      kept[at] = group[distinct[at]];
      if (next[distinct[at]] != 0) {
        record(group, next, distinct[at]);
      }
    }
    return kept;
  }

  private int findOrInsert(int[] table, int[] group, int at) {
    int hash = hash(group[at]);
    int slot = 0;
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      slot = (hash + probe) & (table.length - 1);
      int other = table[slot] - 1;
      if (other < 0) {
        break;
      } else if (hashes[group[other]] == hash
          && rows.embeddings().areEqual(group[other], group[at])) {
        return other;
      }
    }
    table[slot] = at + 1;
    return at;
  }

  private void record(int[] group, int[] next, int first) {
    List<Integer> equal = new ArrayList<>();
    for (int at = first; at >= 0; at = next[at] - 1) {
      equal.add(group[at]);
    }
    equal.sort(Comparator.comparingLong(order::applyAsLong));
    if (copies == null) {
      copies = new int[rows.count()][];
    }
    copies[group[first]] = equal.stream().mapToInt(Integer::intValue).toArray();
    representatives.add(group[first]);
  }

  private int hash(int row) {
    if (hashes[row] == 0) {
      EmbeddingBlock block = rows.embeddings();
      long hash = block.isComplete(row) ? hash(block.values(row)) : block.isNull(row) ? 0 : row;
      hashes[row] = (int) Hashing.mix(hash) | Integer.MIN_VALUE;
    }
    return hashes[row];
  }

  private long hash(Object values) {
    if (!(values instanceof float[] floats) || floats.length < LONG_EMBEDDING) {
      return Arrays.deepHashCode(new Object[] {values});
    }
    if (weights.length < floats.length) {
      weights = new float[floats.length];
      for (int i = 0; i < weights.length; i++) {
        weights[i] = (float) Hashing.fraction(i) - 0.5f;
      }
    }
    return Double.doubleToLongBits(sums.dot(floats, 0, weights, 0, floats.length));
  }
}
