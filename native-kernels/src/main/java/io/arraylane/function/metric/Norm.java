package io.arraylane.function.metric;

import io.arraylane.vector.Primitive;

/**
 * The Euclidean length. It is NaN or infinite where an element is, which is how users find those.
 */
public record Norm() implements EmbeddingOperation {
  @Override
  public int arity() {
    return 1;
  }

  @Override
  public boolean returnsVector() {
    return false;
  }

  @Override
  public boolean apply(
      Primitive elements, EmbeddingSlot a, EmbeddingSlot b, EmbeddingResult result) {
    result.setNumber(
        switch (elements) {
          case BYTE, SHORT -> Math.sqrt((double) a.integerSquare());
          case FLOAT -> Math.sqrt(a.floatSquare());
          default -> a.doubleNorm();
        });
    return true;
  }
}
