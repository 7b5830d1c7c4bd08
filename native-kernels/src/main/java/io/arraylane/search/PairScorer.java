package io.arraylane.search;

/** The user's own function, which scores every pair that a search returns. */
public interface PairScorer {
  /** The score of two vectors that are not NULL, or null. Throws if their sizes are wrong. */
  Double score(EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right);

  /** The most by which a sum is off, as a share of the sum of its terms' magnitudes. */
  double relativeError(int size);

  /** Whether the embedding is sure to have no score with any other of its size. */
  default boolean isScoreless(EmbeddingBlock block, int row) {
    return false;
  }

  /** The same function, with the right vector as its first argument. */
  default PairScorer swapped() {
    PairScorer inOrder = this;
    return new PairScorer() {
      @Override
      @SuppressWarnings("ArgumentSelectionDefectChecker")
      public Double score(EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right) {
        return inOrder.score(rights, right, lefts, left);
      }

      @Override
      public double relativeError(int size) {
        return inOrder.relativeError(size);
      }

      @Override
      public boolean isScoreless(EmbeddingBlock block, int row) {
        return inOrder.isScoreless(block, row);
      }
    };
  }
}
