package io.arraylane.search;

/**
 * For each row of a block, the cells that it lies in. Two rows of an approximate search may share
 * several cells, and their pair counts only in the first of those.
 */
final class CellSets {
  // Each row has the bits of its cells, from the word of its first cell to that of its last. Its
  // word w is at offsets[row] + w.
  private final long[] bits;
  private final int[] firstWords;
  private final int[] offsets;

  /** Each row has at least one cell. Its cells ascend. */
  CellSets(int[][] cells) {
    firstWords = new int[cells.length];
    offsets = new int[cells.length];
    int words = 0;
    for (int row = 0; row < cells.length; row++) {
      firstWords[row] = cells[row][0] / Long.SIZE;
      offsets[row] = words - firstWords[row];
      words = offsets[row] + cells[row][cells[row].length - 1] / Long.SIZE + 1;
    }
    bits = new long[words];
    for (int row = 0; row < cells.length; row++) {
      for (int cell : cells[row]) {
        bits[offsets[row] + cell / Long.SIZE] |= 1L << cell;
      }
    }
  }

  /** Whether two rows that both lie in this cell also share an earlier one. */
  boolean shareCellBefore(int cell, int row, CellSets others, int other) {
    int own = offsets[row];
    int theirs = others.offsets[other];
    int last = cell / Long.SIZE;
    long shared = bits[own + last] & others.bits[theirs + last] & ((1L << cell) - 1);
    for (int word = Math.max(firstWords[row], others.firstWords[other]); word < last; word++) {
      shared |= bits[own + word] & others.bits[theirs + word];
    }
    return shared != 0;
  }
}
