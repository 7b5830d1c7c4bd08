package io.arraylane.vector;

/**
 * Positions that are not written out: piece p is {@code lengths[p]} positions from {@code
 * starts[p]}, {@code step} apart. With sizes [2, 3], starts [0, 2] and step 0 give the parent
 * indices [0, 0, 2, 2, 2]; starts [0, 0] and step 1 give the local indices [0, 1, 0, 1, 2]. A piece
 * that starts at {@link Gather#NULL_POSITION} is that position throughout.
 */
@SuppressWarnings("ArrayRecordComponent") // A view of borrowed memory, never compared.
public record PiecewiseSequence(int[] starts, int[] lengths, int pieces, int step, int count) {
  /** Whether the pieces join into one, so that a slice or a constant can stand for them. */
  boolean isUnbroken() {
    for (int piece = 1; piece < pieces; piece++) {
      if (starts[piece] != starts[piece - 1] + step * lengths[piece - 1]) {
        return false;
      }
    }
    return pieces > 0 && starts[0] >= 0;
  }

  public int[] writeTo(Buffer buffer) {
    int[] positions = buffer.ints(count);
    int at = 0;
    for (int piece = 0; piece < pieces; piece++) {
      int position = starts[piece];
      int stride = position < 0 ? 0 : step;
      for (int end = at + lengths[piece]; at < end; at++, position += stride) {
        positions[at] = position;
      }
    }
    return positions;
  }
}
