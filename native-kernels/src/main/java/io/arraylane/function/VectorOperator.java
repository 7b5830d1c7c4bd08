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

  public boolean returnsVector() {
    return this == CROSS_PRODUCT || this == NORMALIZE;
  }
}
