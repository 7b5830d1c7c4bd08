package io.arraylane.parquet.decode;

import io.arraylane.kernel.Halves;
import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/** The elements of the batch being assembled, in arrays that the next batch reuses. */
final class ElementBuffer {
  private static final int MAX_ELEMENTS = Integer.MAX_VALUE / Long.BYTES - Long.BYTES;

  private final Primitive type;
  private final Stored stored;
  private final int storedBytes;
  private final Buffer valueBuffer = new Buffer();
  private final Buffer stateBuffer = new Buffer();
  private final Buffer spreadBuffer = new Buffer();

  private int count;
  private byte[] states;
  // States are written only as far as the last NULL, so a batch without one costs nothing.
  private int stated;
  private int unfilledNulls;

  ElementBuffer(ListLayout layout) {
    type = layout.type();
    stored = layout.stored();
    storedBytes = stored.bytes;
  }

  void clear() {
    count = 0;
    stated = 0;
    unfilledNulls = 0;
  }

  int count() {
    return count;
  }

  /** Throws if the position is too large for one batch. */
  static int checked(long element) {
    if (element > MAX_ELEMENTS) {
      throw new ParquetDecodingException("a row has over %d elements".formatted(MAX_ELEMENTS));
    }
    return (int) element;
  }

  /** Marks an element that {@link #fill} has not reached. Call in rising order. */
  void markNull(int element) {
    stateUpTo(element + 1);
    states[element] = Validity.NULL;
    unfilledNulls++;
  }

  /** Extends the elements to {@code end}, taking one value for each that is not NULL. */
  void fill(int end, PageValues source) {
    valueBuffer.grow(type, end, count);
    while (count < end) {
      fillAtOnce(unfilledNulls > 0 ? end : count + source.inOnePiece(end - count), source);
    }
  }

  private void fillAtOnce(int end, PageValues source) {
    int added = end - count;
    ByteBuffer plain = source.next(added - unfilledNulls);
    if (unfilledNulls > 0) {
      stateUpTo(end);
      plain = spread(plain, added);
      unfilledNulls = 0;
    }
    Object values = valueBuffer.grow(type, end, count);
    if (stored == Stored.FLOAT16 || storedBytes < type.bytes()) {
      widen(plain, values, end);
    } else {
      copy(plain, values, added);
    }
    count = end;
  }

  private void widen(ByteBuffer plain, Object values, int end) {
    byte[] bytes = plain.array();
    int at = plain.arrayOffset() + plain.position();
    for (int i = count; i < end; i++, at += storedBytes) {
      int word = Bytes.getInt(bytes, at);
      if (values instanceof float[] floats) {
        floats[i] = Halves.fromFloat16((short) word);
      } else if (values instanceof long[] longs) {
        longs[i] = word;
      } else {
        ((double[]) values)[i] =
            stored == Stored.INT32
                ? (double) word
                : stored == Stored.FLOAT
                    ? Float.intBitsToFloat(word)
                    : Halves.fromFloat16((short) word);
      }
    }
  }

  private void copy(ByteBuffer plain, Object values, int added) {
    switch (type) {
      case FLOAT -> plain.asFloatBuffer().get((float[]) values, count, added);
      case DOUBLE -> plain.asDoubleBuffer().get((double[]) values, count, added);
      case LONG -> plain.asLongBuffer().get((long[]) values, count, added);
      case INT -> plain.asIntBuffer().get((int[]) values, count, added);
      case SHORT -> narrow(plain, (short[]) values, count, added);
      case BYTE, BOOLEAN -> narrow(plain, (byte[]) values, count, added);
    }
  }

  // Parquet stores both as 32 bits. The buffer's own getInt would take several times as long.

  private static void narrow(ByteBuffer ints, short[] values, int to, int count) {
    byte[] bytes = ints.array();
    int at = ints.arrayOffset() + ints.position();
    for (int i = 0; i < count; i++) {
      values[to + i] = (short) Bytes.getInt(bytes, at + i * Integer.BYTES);
    }
  }

  private static void narrow(ByteBuffer ints, byte[] values, int to, int count) {
    byte[] bytes = ints.array();
    int at = ints.arrayOffset() + ints.position();
    for (int i = 0; i < count; i++) {
      values[to + i] = bytes[at + i * Integer.BYTES];
    }
  }

  FlatVector vector() {
    Validity validity = Validity.ALL_VALID;
    if (stated > 0) {
      stateUpTo(count);
      validity = Validity.of(states);
    }
    return new FlatVector(type, valueBuffer.grow(type, count, count), 0, count, validity);
  }

  private void stateUpTo(int end) {
    if (end > stated) {
      // A stride ahead, so that close NULLs do not each pay for a fill.
      int ahead = end + 1024;
      states = (byte[]) stateBuffer.grow(Primitive.BYTE, ahead, stated);
      Arrays.fill(states, stated, ahead, Validity.VALID);
      stated = ahead;
    }
  }

  /** Puts a zero at each NULL: Spark copies those slots into rows that it compares as bytes. */
  private ByteBuffer spread(ByteBuffer dense, int added) {
    byte[] from = dense.array();
    int at = dense.arrayOffset() + dense.position();
    byte[] spread = spreadBuffer.bytes(added * storedBytes + Bytes.PADDING);
    for (int i = 0; i < added; i++) {
      // All ones for a value and zero for a NULL, since a branch would be mispredicted.
      int mask = states[count + i] - 1;
      if (storedBytes <= Integer.BYTES) {
        // Of a half, the next value overwrites the excess.
        Bytes.putInt(spread, i * storedBytes, Bytes.getInt(from, at) & mask);
      } else {
        Bytes.putLong(spread, i * Long.BYTES, Bytes.getLong(from, at) & mask);
      }
      at += storedBytes & mask;
    }
    return Bytes.view(spread, 0, added * storedBytes);
  }
}
