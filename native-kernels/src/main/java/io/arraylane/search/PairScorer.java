package io.arraylane.search;

/** The user's own function, which has the last word on every pair that a search returns. */
public interface PairScorer {
  /** The score of two vectors that are not NULL, or null. Throws if their sizes are wrong. */
  Double score(VectorBlock lefts, int left, VectorBlock rights, int right);

  /** The most by which a sum is off, as a share of the sum of its terms' magnitudes. */
  double relativeError(int size);
}
