package io.arraylane.search;

/** A block of rows in a search, with what is known of those that are being paired just now. */
final class Side<T> {
  final SearchRows<T> rows;
  final Copies copies;

  /** The range of each of the formula's terms over the rows being paired. */
  double[] lowTerms = {};

  double[] highTerms = {};

  /** In an approximate search, the cell that they lie in. */
  int cell;

  Side(SearchRows<T> rows, Copies copies) {
    this.rows = rows;
    this.copies = copies;
  }

  EmbeddingBlock embeddings() {
    return rows.embeddings();
  }

  /** Whether two rows of the current cell are paired in an earlier one, and so not here. */
  boolean meetsElsewhere(int row, Side<T> others, int other) {
    CellSets cells = rows.cells();
    return cells != null && cells.shareCellBefore(cell, row, others.rows.cells(), other);
  }

  /** Sets the ranges of the terms to those of the first {@code count} of these rows. */
  void measureTerms(int[] chosen, int count) {
    lowTerms = rows.terms(chosen[0]).clone();
    highTerms = lowTerms.clone();
    for (int at = 1; at < count; at++) {
      double[] terms = rows.terms(chosen[at]);
      for (int term = 0; term < terms.length; term++) {
        lowTerms[term] = Math.min(lowTerms[term], terms[term]);
        highTerms[term] = Math.max(highTerms[term], terms[term]);
      }
    }
  }
}
