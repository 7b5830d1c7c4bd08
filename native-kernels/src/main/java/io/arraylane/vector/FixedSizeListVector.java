package io.arraylane.vector;

/** Row r owns elements {@code [r * width, (r + 1) * width)}, whether it is valid or not. */
public record FixedSizeListVector(ValueVector elements, int width, int rows, Validity validity)
    implements SequenceVector {
  public FixedSizeListVector {
    if (elements.rows() != (long) rows * width) {
      throw new IllegalArgumentException(
          "%d elements are not %d rows of width %d".formatted(elements.rows(), rows, width));
    }
  }

  @Override
  public int start(int row) {
    return row * width;
  }

  @Override
  public int size(int row) {
    return width;
  }

  @Override
  public FixedSizeListVector withValidity(Validity replacement) {
    return new FixedSizeListVector(elements, width, rows, replacement);
  }

  @Override
  public FixedSizeListVector slice(int from, int count) {
    return new FixedSizeListVector(
        elements.slice(from * width, count * width), width, count, validity.slice(from));
  }
}
