package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import java.nio.ByteBuffer;

/** The values of a page, in order, whatever their encoding. */
interface PageValues {
  /**
   * The next {@code count} values as PLAIN stores them, over a padded array (see {@link Bytes}).
   * Valid until the next call.
   */
  ByteBuffer next(int count);

  /** How many of the wanted values {@link #next} can give without gathering them first. */
  default int inOnePiece(int wanted) {
    return wanted;
  }

  static PageValues plain(Bytes source, int width) {
    return count -> Bytes.view(source.array(), source.skip((long) count * width), count * width);
  }
}
