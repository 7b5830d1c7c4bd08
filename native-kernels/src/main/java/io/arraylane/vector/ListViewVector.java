package io.arraylane.vector;

/**
 * Row r views {@code sizes[first + r]} elements from {@code starts[first + r]}. Views may come in
 * any order, overlap and leave gaps. Both numbers are meaningless for a row that is not valid.
 */
@SuppressWarnings("ArrayRecordComponent") // A view of borrowed memory, never compared.
public record ListViewVector(
    ValueVector elements, int[] starts, int[] sizes, int first, int rows, Validity validity)
    implements SequenceVector {
  public ListViewVector {
    if (first + rows > Math.min(starts.length, sizes.length)) {
      throw new IllegalArgumentException("Each of %d rows needs a start and size".formatted(rows));
    }
  }

  @Override
  public int start(int row) {
    return starts[first + row];
  }

  @Override
  public int size(int row) {
    return sizes[first + row];
  }

  @Override
  public ListViewVector withValidity(Validity replacement) {
    return new ListViewVector(elements, starts, sizes, first, rows, replacement);
  }

  @Override
  public ListViewVector slice(int from, int count) {
    return new ListViewVector(elements, starts, sizes, first + from, count, validity.slice(from));
  }
}
