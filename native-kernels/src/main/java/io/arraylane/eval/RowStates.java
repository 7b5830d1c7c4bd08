package io.arraylane.eval;

import static io.arraylane.vector.Validity.VALID;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/**
 * The validity of a result while it is computed. A row keeps the first NULL or failure that it is
 * given, because Spark evaluates no further operand once one is NULL. No state is written while
 * every row is valid.
 */
public final class RowStates {
  private Buffer buffer;
  private byte[] states;
  private int rows;

  /** The states of a result that is NULL or failed wherever an operand is. */
  public static RowStates of(int rows, Scratch scratch, ValueVector... operands) {
    RowStates states = new RowStates();
    states.begin(rows, scratch);
    for (ValueVector operand : operands) {
      states.inherit(operand);
    }
    return states;
  }

  /** The same, for a function that marks no row itself. Allocates nothing if all are valid. */
  public static Validity inherited(int rows, Scratch scratch, ValueVector[] operands) {
    for (ValueVector operand : operands) {
      if (!isAllValid(operand)) {
        return of(rows, scratch, operands).validity();
      }
    }
    return Validity.ALL_VALID;
  }

  /** A cheap check, which may be false although every row is valid. */
  public static boolean isAllValid(ValueVector vector) {
    return vector instanceof ConstantVector
        ? vector.state(0) == VALID
        : validityOf(vector).isAllValid();
  }

  public static boolean hasFailure(ValueVector vector) {
    return vector instanceof ConstantVector
        ? vector.state(0) == Validity.FAILED
        : validityOf(vector).hasFailure(0, vector.rows());
  }

  /** Of a vector that is not constant. */
  public static Validity validityOf(ValueVector vector) {
    return vector instanceof FlatVector flat
        ? flat.validity()
        : ((SequenceVector) vector).validity();
  }

  /** Starts a result in which every row is valid. */
  public void begin(int count, Scratch scratch) {
    rows = count;
    states = null;
    buffer = scratch.buffer();
  }

  public int rows() {
    return rows;
  }

  /** Marks each row in which the operand is NULL or failed. */
  public void inherit(ValueVector operand) {
    if (isAllValid(operand)) {
      return;
    }
    if (operand instanceof ConstantVector) {
      markAll(operand.state(0));
      return;
    }
    Validity validity = validityOf(operand);
    if (validity.isValid(0, rows)) {
      return;
    }
    if (states == null) {
      states = buffer.bytes(rows);
      validity.copyTo(0, states, 0, rows);
    } else {
      for (int row = 0; row < rows; row++) {
        mark(row, validity.state(row));
      }
    }
  }

  /** Changes a row that is still valid. */
  public void mark(int row, byte state) {
    if (state == VALID) {
      return;
    }
    if (states == null) {
      states = buffer.bytes(rows);
      Arrays.fill(states, 0, rows, VALID);
    }
    if (states[row] == VALID) {
      states[row] = state;
    }
  }

  public void markAll(byte state) {
    for (int row = 0; row < rows; row++) {
      mark(row, state);
    }
  }

  public byte state(int row) {
    return states == null ? VALID : states[row];
  }

  public boolean isValid(int row) {
    return state(row) == VALID;
  }

  public Validity validity() {
    return states == null ? Validity.ALL_VALID : Validity.of(states);
  }
}
