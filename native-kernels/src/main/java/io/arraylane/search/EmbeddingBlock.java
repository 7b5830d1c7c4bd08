package io.arraylane.search;

import io.arraylane.eval.Operand;
import io.arraylane.function.metric.EmbeddingSlot;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Copies of the embeddings of consecutive rows, each in an array of its own. Sizes may differ. It
 * is filled again and again, and keeps its memory.
 */
public final class EmbeddingBlock {
  private static final byte COMPLETE = 0;
  private static final byte HOLDS_NULL = 1;
  private static final byte NULL = 2;
  private static final byte FAILED = 3;
  private static final int FLOATS_PER_CACHE_LINE = 16;

  private final Primitive precision;
  private final Map<Integer, Supplier<RuntimeException>> failures = new HashMap<>();
  private Primitive type;
  private Object[] values = new Object[16];
  private int[] sizes = new int[16];
  private byte[] states = new byte[16];
  private int count;
  private long bytes;

  /** For embeddings of one element type, which are to be scored in FLOAT or in DOUBLE. */
  public EmbeddingBlock(Primitive precision) {
    this.precision = precision;
    type = precision;
  }

  public int count() {
    return count;
  }

  /** The bytes that the elements take. */
  public long bytes() {
    return bytes;
  }

  public void clear() {
    count = 0;
    bytes = 0;
    failures.clear();
  }

  public void addNull() {
    append(NULL);
  }

  /** Adds a row whose embedding could not be computed. To score it raises the error. */
  public void addFailed(Supplier<RuntimeException> error) {
    failures.put(count, error);
    append(FAILED);
  }

  public void add(FlatVector elements) {
    int size = elements.rows();
    int row = append(elements.validity().isValid(0, size) ? COMPLETE : HOLDS_NULL);
    // Kernels read these types as they are. Others are rounded now, as a score would round them.
    type =
        switch (elements.type()) {
          case BYTE, SHORT, FLOAT -> elements.type();
          default -> precision;
        };
    if (values[row] == null || sizes[row] != size) {
      values[row] = type.allocate(size);
      sizes[row] = size;
    }
    bytes += (long) size * type.bytes();
    if (elements.type() == type) {
      System.arraycopy(elements.values(), elements.offset(), values[row], 0, size);
    } else if (values[row] instanceof float[] floats) {
      for (int i = 0; i < size; i++) {
        floats[i] = (float) elements.doubleAt(i);
      }
    } else {
      Operand.widen(
          elements.type(), elements.values(), elements.offset(), (double[]) values[row], size);
    }
  }

  private int append(byte state) {
    if (count == states.length) {
      values = Arrays.copyOf(values, 2 * count);
      sizes = Arrays.copyOf(sizes, 2 * count);
      states = Arrays.copyOf(states, 2 * count);
    }
    states[count] = state;
    return count++;
  }

  public boolean isNull(int row) {
    return states[row] == NULL;
  }

  /** Whether the row has an embedding, and none of its elements is NULL. */
  public boolean isComplete(int row) {
    return states[row] == COMPLETE;
  }

  /** Whether two rows are sure to score alike: both are NULL, or have the same bits. */
  boolean areEqual(int row, int other) {
    return isComplete(row) && isComplete(other)
        ? Objects.deepEquals(values[row], values[other])
        : isNull(row) && isNull(other);
  }

  boolean hasSize(int row, int size) {
    return states[row] <= HOLDS_NULL && sizes[row] == size;
  }

  void raiseIfFailed(int row) {
    if (states[row] == FAILED) {
      throw failures.get(row).get();
    }
  }

  /** Of a row that has an embedding, as are the methods below. */
  public int size(int row) {
    return sizes[row];
  }

  /** The row's elements, without their NULLs, until the block changes. */
  public FlatVector elements(int row) {
    return FlatVector.of(type, values[row]);
  }

  void load(int row, EmbeddingSlot slot) {
    if (isComplete(row)) {
      slot.load(type, values[row], 0, sizes[row]);
    } else {
      slot.loadWithNull(sizes[row]);
    }
  }

  /**
   * Reads from each cache line of a complete row, and returns a sum of no meaning. Such loads do
   * not wait for each other, so they fetch several rows in the time that scoring takes to fetch
   * one.
   */
  int prefetch(int row) {
    int sum = 0;
    if (values[row] instanceof float[] floats) {
      for (int at = 0; at < floats.length; at += FLOATS_PER_CACHE_LINE) {
        sum += Float.floatToRawIntBits(floats[at]);
      }
    }
    return sum;
  }

  Object values(int row) {
    return values[row];
  }
}
