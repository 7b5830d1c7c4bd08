package io.arraylane.vector;

/**
 * A vector whose row r is the elements {@code [start(r), start(r) + size(r))}. Ask for the range of
 * valid rows only: other rows may own hidden elements, which no function may evaluate.
 */
public sealed interface SequenceVector extends ValueVector
    permits FixedSizeListVector, ListVector, ListViewVector {
  /** In place of a required size, where there is none. No fixed-size list is empty. */
  int ANY_SIZE = 0;

  ValueVector elements();

  Validity validity();

  int start(int row);

  int size(int row);

  SequenceVector withValidity(Validity replacement);

  @Override
  SequenceVector slice(int from, int count);

  @Override
  default byte state(int row) {
    return validity().state(row);
  }
}
