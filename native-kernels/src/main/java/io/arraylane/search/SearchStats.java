package io.arraylane.search;

/** The work of a search so far. */
public final class SearchStats {
  // What it costs to read a pair's embeddings out of order, for each element and beyond that, in
  // the multiplications that a tile does meanwhile.
  private static final int SURVIVOR_COST = 14;
  private static final int SURVIVOR_OVERHEAD = 1000;

  long pairs;
  long survivors;
  long exactPairs;

  /** How many pairs have met. In a mutual search, a pair and its mirror image are one. */
  public long pairs() {
    return pairs;
  }

  /** How many pairs went to the scorer. */
  public long exactPairs() {
    return exactPairs;
  }

  /**
   * The multiplications that a pair costs in a rotated basis, where this share of them survives.
   */
  static double costPerPair(Basis basis, double surviving) {
    return basis.depth() + surviving * (SURVIVOR_COST * basis.size() + SURVIVOR_OVERHEAD);
  }
}
