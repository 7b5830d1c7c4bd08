package io.arraylane.join;

import java.util.HashMap;
import java.util.Map;

/** Finds a row in memory by its number. */
final class RowIndex {
  private final Map<Long, Integer> rows = new HashMap<>();

  /** Of the next row. */
  void add(long number) {
    rows.put(number, rows.size());
  }

  /** Negative if the row is not here. */
  int find(long number) {
    return rows.getOrDefault(number, -1);
  }
}
