package io.arraylane.index;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;

/** The stored cells of an index. */
public interface CellSource {
  /** Bytes of one of the index's files, which hold whole blocks. */
  record Range(int part, long start, long end) {
    public boolean isEmpty() {
      return start == end;
    }
  }

  /**
   * The rows that one build stored in a cell.
   *
   * @param directory empty unless the codes are in the order of a {@link Subdivision}
   */
  record InvertedList(Range codes, Range directory) {}

  /** Those that have rows. */
  List<InvertedList> lists(int cell);

  /** Blocks of {@link Quantizer} entries. It starts to read them, and does not wait. */
  Iterator<ByteBuffer> read(Range range);
}
