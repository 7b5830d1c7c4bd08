package io.arraylane.function;

/** What a vector function computes. */
public enum VectorOperator {
  INNER_PRODUCT,
  NEGATIVE_INNER_PRODUCT,
  DISTANCE,
  COSINE_SIMILARITY,
  COSINE_DISTANCE,
  CROSS_PRODUCT,
  NORM,
  NORMALIZE;

  public int arity() {
    return this == NORM || this == NORMALIZE ? 1 : 2;
  }

  /** Whether a larger result means a nearer pair. */
  public boolean isSimilarity() {
    return this == INNER_PRODUCT || this == COSINE_SIMILARITY;
  }

  public boolean returnsVector() {
    return this == CROSS_PRODUCT || this == NORMALIZE;
  }
}
