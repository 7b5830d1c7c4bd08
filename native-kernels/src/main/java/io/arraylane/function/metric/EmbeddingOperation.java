package io.arraylane.function.metric;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.vector.Primitive;
import java.io.Serializable;

/** The arithmetic of one function of embeddings. Equal operations compute the same. */
public interface EmbeddingOperation extends Serializable {
  /** One or two. */
  int arity();

  /** Whether the result is an embedding of the arguments' size, and not a number. */
  boolean returnsVector();

  /** The one size that it is defined for, or {@code ANY_SIZE}. */
  default int requiredSize() {
    return ANY_SIZE;
  }

  /** What must be the same for both arguments. */
  default int sizeOf(EmbeddingSlot argument) {
    return argument.size();
  }

  /**
   * Takes embeddings of one size with no NULL element; a lone argument comes twice.
   *
   * @param elements BYTE, SHORT, FLOAT or DOUBLE: the narrowest type in which both slots can be
   *     read
   * @return false for a NULL result
   */
  boolean apply(Primitive elements, EmbeddingSlot a, EmbeddingSlot b, EmbeddingResult result);
}
