package io.arraylane.vector;

import java.util.Arrays;

/** Copies rows into a flat or list vector. Each vector starts with {@link #begin}. */
public final class VectorBuilder {
  private final ValueType type;
  private final VectorBuilder elements;

  private Scratch scratch;
  // The values of a flat vector, or the offsets of a list.
  private Buffer data;
  private Buffer stateBuffer;
  private int rows;
  private boolean tracksStates;

  public VectorBuilder(ValueType type) {
    this.type = type;
    elements = type.isList() ? new VectorBuilder(type.element()) : null;
  }

  public ValueType type() {
    return type;
  }

  public int rows() {
    return rows;
  }

  /** Rows at every level of nesting. */
  public long totalRows() {
    return rows + (elements == null ? 0 : elements.totalRows());
  }

  /** Starts an empty vector in borrowed memory. It may outgrow {@code expectedRows}. */
  public void begin(int expectedRows, Scratch lender) {
    scratch = lender;
    data = lender.buffer();
    stateBuffer = lender.buffer();
    rows = 0;
    tracksStates = false;
    if (elements == null) {
      reserveValues(expectedRows);
    } else {
      data.ints(expectedRows + 1)[0] = 0;
      elements.begin(0, lender);
    }
  }

  public void append(ValueVector source, int from, int count) {
    if (source instanceof ConstantVector) {
      int mark = scratch.mark();
      append(Gather.expand(source.slice(from, count), scratch), 0, count);
      scratch.release(mark);
    } else if (source instanceof FlatVector flat) {
      System.arraycopy(flat.values(), flat.offset() + from, reserveValues(count), rows, count);
      if (tracksStates || !flat.validity().isValid(from, count)) {
        flat.validity().copyTo(from, reserveStates(count), rows, count);
      }
      rows += count;
    } else {
      SequenceVector lists = (SequenceVector) source;
      for (int row = from; row < from + count; row++) {
        if (lists.state(row) == Validity.VALID) {
          elements.append(lists.elements(), lists.start(row), lists.size(row));
        }
        endRows(1, lists.state(row));
      }
    }
  }

  /** Where the next list's elements go, before {@link #endRows}. */
  public VectorBuilder elements() {
    return elements;
  }

  /** The array in which to write the next values, from {@link #rows}, before {@link #endRows}. */
  public Object reserveValues(int count) {
    return data.grow(type.leaf(), Math.addExact(rows, count), rows);
  }

  /** Adds rows in one state. Unless written first, a value is unspecified and a list is empty. */
  public void endRows(int count, byte state) {
    if (elements == null) {
      reserveValues(count);
    } else {
      Arrays.fill(reserveOffsets(count), rows + 1, rows + 1 + count, elements.rows);
    }
    if (tracksStates || state != Validity.VALID) {
      Arrays.fill(reserveStates(count), rows, rows + count, state);
    }
    rows += count;
  }

  /** Shares the builder's memory. */
  public ValueVector build() {
    Validity validity = tracksStates ? Validity.of(reserveStates(0)) : Validity.ALL_VALID;
    return elements == null
        ? new FlatVector(type.leaf(), reserveValues(0), 0, rows, validity)
        : new ListVector(elements.build(), reserveOffsets(0), 0, rows, validity);
  }

  private int[] reserveOffsets(int count) {
    return (int[]) data.grow(Primitive.INT, rows + count + 1, rows + 1);
  }

  private byte[] reserveStates(int count) {
    byte[] states =
        (byte[]) stateBuffer.grow(Primitive.BYTE, rows + count, tracksStates ? rows : 0);
    if (!tracksStates) {
      Arrays.fill(states, 0, rows, Validity.VALID);
      tracksStates = true;
    }
    return states;
  }
}
