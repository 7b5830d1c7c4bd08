package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;

/** PLAIN values that lie in several stretches of memory, and may straddle two. */
final class ScatteredValues implements PageValues {
  private final Iterator<Bytes> stretches;
  private final int width;
  private final Buffer output;
  private Bytes current;

  ScatteredValues(Bytes first, List<Bytes> rest, int width, Buffer output) {
    current = first;
    stretches = rest.iterator();
    this.width = width;
    this.output = output;
  }

  @Override
  public int inOnePiece(int wanted) {
    return Math.min(wanted, Math.max(1, current.remaining() / width));
  }

  @Override
  public ByteBuffer next(int count) {
    int size = count * width;
    if (size <= current.remaining()) {
      return Bytes.view(current.array(), current.skip(size), size);
    }
    byte[] joined = output.bytes(size + Bytes.PADDING);
    for (int done = 0; done < size; ) {
      current = current.remaining() == 0 && stretches.hasNext() ? stretches.next() : current;
      // At the end of the last stretch, this asks for a byte too many, which is the error.
      int some = Math.max(1, Math.min(size - done, current.remaining()));
      System.arraycopy(current.array(), current.skip(some), joined, done, some);
      done += some;
    }
    return Bytes.view(joined, 0, size);
  }
}
