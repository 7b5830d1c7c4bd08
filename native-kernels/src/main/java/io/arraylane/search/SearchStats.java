package io.arraylane.search;

/** The work of a search so far. */
public final class SearchStats {
  long pairs;
  long exactPairs;

  /** The multiplications in tiles. */
  long multiplications;

  /** Along how many principal axes tiles last multiplied, or 0 if they never did. */
  int axes;

  /** The pairs that tiles let through. */
  long survivors;

  /** The pairs that were scored exactly only because their upper bound was loose. */
  long falsePositives;

  /**
   * How many pairs were compared. A pair that served both of its rows counts once, and so do the
   * copies of one embedding.
   */
  public long pairs() {
    return pairs;
  }

  /** How many pairs went to the scorer. */
  public long exactPairs() {
    return exactPairs;
  }
}
