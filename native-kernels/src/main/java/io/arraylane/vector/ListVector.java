package io.arraylane.vector;

/**
 * Row r owns elements {@code [offsets[first + r], offsets[first + r + 1])}. Offsets never fall, and
 * need not start at zero.
 */
@SuppressWarnings("ArrayRecordComponent") // A view of borrowed memory, never compared.
public record ListVector(
    ValueVector elements, int[] offsets, int first, int rows, Validity validity)
    implements SequenceVector {
  public ListVector {
    if (first + rows >= offsets.length || offsets[first + rows] > elements.rows()) {
      throw new IllegalArgumentException(
          "The offsets of %d rows do not fit %d elements".formatted(rows, elements.rows()));
    }
  }

  @Override
  public int start(int row) {
    return offsets[first + row];
  }

  @Override
  public int size(int row) {
    return offsets[first + row + 1] - offsets[first + row];
  }

  @Override
  public ListVector withValidity(Validity replacement) {
    return new ListVector(elements, offsets, first, rows, replacement);
  }

  @Override
  public ListVector slice(int from, int count) {
    return new ListVector(elements, offsets, first + from, count, validity.slice(from));
  }
}
