package io.arraylane.function.metric;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;
import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;

/**
 * Runs an operation for one row at a time: load the slots, then {@link #calculate}. Rows, batches
 * and joins all come here, which is why they give the same bits. Not for use by two threads.
 */
public final class EmbeddingCalculator {

  private final EmbeddingOperation operator;
  private final Primitive precision;
  private final int requiredSize;
  private final EmbeddingSlot left;
  private final EmbeddingSlot right;
  private final EmbeddingResult result = new EmbeddingResult();

  /**
   * @param precision FLOAT or DOUBLE: the result's type
   * @param requiredSize the size that every embedding must have, or {@code ANY_SIZE}
   */
  public EmbeddingCalculator(
      EmbeddingOperation operator, Primitive precision, int requiredSize, Kernels kernels) {
    this.operator = operator;
    this.precision = precision;
    this.requiredSize = requiredSize;
    left = new EmbeddingSlot(precision, kernels);
    right = operator.arity() == 2 ? new EmbeddingSlot(precision, kernels) : left;
  }

  public EmbeddingOperation operator() {
    return operator;
  }

  public Primitive precision() {
    return precision;
  }

  public EmbeddingSlot slot(int argument) {
    return argument == 0 ? left : right;
  }

  /** The size of an argument, as an error names it. */
  public int size(int argument) {
    return operator.sizeOf(slot(argument));
  }

  /** Makes a result that is an embedding a loan from {@code scratch}. */
  public void borrowResultFrom(Scratch scratch) {
    result.borrowFrom(scratch);
  }

  /** The result's state in {@link Validity}: failed for a wrong size. */
  public byte calculate() {
    int size = size(0);
    if (size != size(1) || (requiredSize != ANY_SIZE && size != requiredSize)) {
      return FAILED;
    }
    if (left.hasNull() || right.hasNull()) {
      return NULL;
    }
    return operator.apply(left.narrowestWith(right), left, right, result) ? VALID : NULL;
  }

  /** A scalar result, before it is rounded to the precision. */
  public double scalar() {
    return result.number();
  }

  /** A result that is an embedding, until the next calculation. */
  public FlatVector vector() {
    return result.embedding(precision, left.size());
  }
}
