package io.arraylane.eval;

import static io.arraylane.vector.Validity.VALID;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/**
 * The validity of a result while it is computed. A row's first NULL or failure stands, as in Spark,
 * where an operand is not evaluated once an earlier one is NULL. Costs nothing while all is valid.
 */
public final class RowStates {
  private final Buffer buffer = new Buffer();
  private byte[] states;
  private int rows;

  /** A cheap check. False does not prove that any row is invalid. */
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

  /** Starts a result that is NULL or failed wherever an operand is. */
  public void begin(int count, ValueVector... operands) {
    rows = count;
    states = null;
    for (ValueVector operand : operands) {
      inherit(operand);
    }
  }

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
