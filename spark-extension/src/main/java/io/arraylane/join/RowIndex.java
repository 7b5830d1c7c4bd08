package io.arraylane.join;

import java.util.Arrays;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** Finds a row in memory by its number. A merge asks for every pair, so nothing is boxed. */
final class RowIndex {
  // Numbers and rows in turn, by open addressing. A free place has no number.
  private long[] table = free(16);
  private int count;

  /** Of the next row. */
  void add(long number) {
    if (4 * count == table.length) {
      long[] old = table;
      table = free(2 * old.length);
      for (int at = 0; at < old.length; at += 2) {
        put(old[at], old[at + 1]);
      }
    }
    put(number, count++);
  }

  /** Negative if the row is not here. */
  int find(long number) {
    return (int) table[place(number) + 1];
  }

  private void put(long number, long row) {
    int at = place(number);
    table[at] = number;
    table[at + 1] = row;
  }

  private int place(long number) {
    int at = Murmur3_x86_32.hashLong(number, 0) & (table.length - 2);
    while (table[at] != number && table[at] != Pair.NONE) {
      at = (at + 2) & (table.length - 2);
    }
    return at;
  }

  private static long[] free(int length) {
    long[] table = new long[length];
    Arrays.fill(table, Pair.NONE);
    return table;
  }
}
