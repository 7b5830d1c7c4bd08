package io.arraylane.search;

import io.arraylane.function.metric.EmbeddingSlot;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;

/**
 * Copies of the vectors of consecutive rows, in the precision that they are scored in. Sizes may
 * differ. It is filled again and again, and keeps its memory.
 */
public final class EmbeddingBlock {
  private static final byte COMPLETE = 0;
  private static final byte HOLDS_NULL = 1;
  private static final byte NULL = 2;

  private final Primitive precision;
  private final Buffer valueBuffer = new Buffer();
  private final Buffer endBuffer = new Buffer();
  private final Buffer stateBuffer = new Buffer();

  private Object values;
  private int[] ends;
  private byte[] states;
  private int count;

  /** FLOAT takes floats and integers; DOUBLE takes any number. */
  public EmbeddingBlock(Primitive precision) {
    this.precision = precision;
  }

  public Primitive precision() {
    return precision;
  }

  public int count() {
    return count;
  }

  /** The bytes that the elements take. */
  public long bytes() {
    return (long) start(count) * precision.bytes();
  }

  public void clear() {
    count = 0;
  }

  public void addNull() {
    append(0, NULL);
  }

  public void add(FlatVector vector) {
    int size = vector.rows();
    int at = start(count);
    append(size, vector.validity().isValid(0, size) ? COMPLETE : HOLDS_NULL);
    if (vector.type() == precision) {
      System.arraycopy(vector.values(), vector.offset(), values, at, size);
    } else if (values instanceof float[] floats) {
      for (int i = 0; i < size; i++) {
        floats[at + i] = (float) vector.doubleAt(i);
      }
    } else {
      for (int i = 0; i < size; i++) {
        ((double[]) values)[at + i] = vector.doubleAt(i);
      }
    }
  }

  private void append(int size, byte state) {
    int at = start(count);
    values = valueBuffer.grow(precision, Math.addExact(at, size), at);
    ends = (int[]) endBuffer.grow(Primitive.INT, count + 1, count);
    states = (byte[]) stateBuffer.grow(Primitive.BYTE, count + 1, count);
    ends[count] = at + size;
    states[count++] = state;
  }

  public boolean isNull(int row) {
    return states[row] == NULL;
  }

  /** Whether neither the vector nor any of its elements is NULL. */
  public boolean isComplete(int row) {
    return states[row] == COMPLETE;
  }

  public int size(int row) {
    return ends[row] - start(row);
  }

  /** The row's elements, without their NULLs, until the block changes. */
  public FlatVector elements(int row) {
    return new FlatVector(precision, values, start(row), size(row), Validity.ALL_VALID);
  }

  void load(int row, EmbeddingSlot slot) {
    if (isComplete(row)) {
      slot.load(precision, values, start(row), size(row));
    } else {
      slot.loadWithNull(size(row));
    }
  }

  Object values() {
    return values;
  }

  int start(int row) {
    return row == 0 ? 0 : ends[row - 1];
  }
}
