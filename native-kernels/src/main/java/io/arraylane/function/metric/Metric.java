package io.arraylane.function.metric;

import io.arraylane.vector.Primitive;
import java.util.Optional;

/**
 * A distance or a similarity: all that sorts and joins know of one.
 *
 * <p>A pair has no score if either embedding has a NaN or infinite element. A kernel need not look
 * for those, so long as they keep its result from being finite. It returns NaN for any other pair
 * that has no score.
 */
public interface Metric extends EmbeddingOperation {
  /** Whether a larger score means a nearer pair. */
  boolean isSimilarity();

  /** No score is below this. */
  default double lowest() {
    return Double.NEGATIVE_INFINITY;
  }

  /** No score is above this. */
  default double highest() {
    return Double.POSITIVE_INFINITY;
  }

  /** What lets a search skip pairs. Without one, it scores them all. */
  default Optional<Bound> bound() {
    return Optional.empty();
  }

  /** Present if a search may skip pairs by how many of their bits differ. */
  default Optional<BitDistance> onBits() {
    return Optional.empty();
  }

  double ofDoubles(EmbeddingSlot a, EmbeddingSlot b);

  double ofFloats(EmbeddingSlot a, EmbeddingSlot b);

  /** Of bytes, or of shorts. */
  default double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
    return ofDoubles(a, b);
  }

  /** The kernel's own result, which may be NaN. */
  default double of(Primitive elements, EmbeddingSlot a, EmbeddingSlot b) {
    return switch (elements) {
      case BYTE, SHORT -> ofIntegers(a, b);
      case FLOAT -> ofFloats(a, b);
      default -> ofDoubles(a, b);
    };
  }

  @Override
  default int arity() {
    return 2;
  }

  @Override
  default boolean returnsVector() {
    return false;
  }

  @Override
  default boolean apply(
      Primitive elements, EmbeddingSlot a, EmbeddingSlot b, EmbeddingResult result) {
    double score = of(elements, a, b);
    result.setNumber(score);
    // Finite embeddings may score beyond the range, and that infinity stands.
    return Double.isFinite(score) || (!Double.isNaN(score) && a.isFinite() && b.isFinite());
  }
}
