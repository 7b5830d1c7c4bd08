package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The elements of the batch being assembled, in arrays that the next batch reuses. */
final class ElementBuffer {
  private final Primitive type;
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
    storedBytes = layout.storedBytes();
  }

  void clear() {
    count = 0;
    stated = 0;
    unfilledNulls = 0;
  }

  int count() {
    return count;
  }

  /** Marks an element that {@link #fill} has not reached. Call in rising order. */
  void markNull(int element) {
    stateUpTo(element + 1);
    states[element] = Validity.NULL;
    unfilledNulls++;
  }

  /** Extends the elements to {@code end}, taking one value for each that is not NULL. */
  void fill(int end, PageValues source) {
    int added = end - count;
    ByteBuffer plain = source.next(added - unfilledNulls);
    if (unfilledNulls > 0) {
      stateUpTo(end);
      plain = spread(plain, added);
      unfilledNulls = 0;
    }
    Object values = valueBuffer.grow(type, end, count);
    switch (type) {
      case FLOAT -> plain.asFloatBuffer().get((float[]) values, count, added);
      case DOUBLE -> plain.asDoubleBuffer().get((double[]) values, count, added);
      case LONG -> plain.asLongBuffer().get((long[]) values, count, added);
      case INT -> plain.asIntBuffer().get((int[]) values, count, added);
      case SHORT -> {
        for (int i = 0; i < added; i++) {
          ((short[]) values)[count + i] = (short) plain.getInt();
        }
      }
      case BYTE, BOOLEAN -> {
        for (int i = 0; i < added; i++) {
          ((byte[]) values)[count + i] = (byte) plain.getInt();
        }
      }
    }
    count = end;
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
    byte[] spread = spreadBuffer.bytes(added * storedBytes);
    for (int i = 0; i < added; i++) {
      // All ones for a value and zero for a NULL, since a branch would be mispredicted.
      int mask = states[count + i] - 1;
      if (storedBytes == Integer.BYTES) {
        Bytes.putInt(spread, i * Integer.BYTES, Bytes.getInt(from, at) & mask);
      } else {
        Bytes.putLong(spread, i * Long.BYTES, Bytes.getLong(from, at) & mask);
      }
      at += storedBytes & mask;
    }
    return Bytes.view(spread, 0, added * storedBytes);
  }
}
