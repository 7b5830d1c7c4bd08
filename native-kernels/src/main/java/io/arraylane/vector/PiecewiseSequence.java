package io.arraylane.vector;

/**
 * A compact list of positions. Piece p stands for {@code lengths[p]} positions that begin at {@code
 * starts[p]} and lie {@code step} apart. With lengths [2, 3]:
 *
 * <ul>
 *   <li>starts [0, 2] and step 0 give [0, 0, 2, 2, 2], the row that owns each element;
 *   <li>starts [0, 0] and step 1 give [0, 1, 0, 1, 2], each element's index in its list.
 * </ul>
 *
 * A piece that starts at {@link Gather#NULL_POSITION} repeats that position.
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

  public int[] toArray(Scratch scratch) {
    int[] positions = scratch.ints(count);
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
