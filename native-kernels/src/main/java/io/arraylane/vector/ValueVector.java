package io.arraylane.vector;

/**
 * A column of one batch. A vector borrows its arrays: whoever made it may overwrite them when next
 * called, so copy what must last longer. The value of a row that is not valid is unspecified.
 */
public sealed interface ValueVector permits FlatVector, ConstantVector, SequenceVector {
  int rows();

  /** One of the states of {@link Validity}. */
  byte state(int row);

  /** Rows {@code [from, from + count)}, sharing memory. */
  ValueVector slice(int from, int count);
}
