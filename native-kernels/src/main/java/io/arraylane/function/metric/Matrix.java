package io.arraylane.function.metric;

import io.arraylane.vector.FlatVector;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;

/**
 * One list of lists of numbers, sharing its vector's memory.
 *
 * @param width the size of its rows, or -1 if it has none
 * @param state failed if it is ragged; otherwise NULL if it holds one
 */
record Matrix(SequenceVector rows, int width, byte state) {
  static Matrix at(SequenceVector matrices, int index) {
    SequenceVector rows =
        (SequenceVector) matrices.elements().slice(matrices.start(index), matrices.size(index));
    Validity elements = ((FlatVector) rows.elements()).validity();
    int width = -1;
    byte state = Validity.VALID;
    for (int row = 0; row < rows.rows(); row++) {
      if (rows.state(row) != Validity.VALID) {
        state = Validity.NULL;
      } else if (width >= 0 && width != rows.size(row)) {
        return new Matrix(rows, width, Validity.FAILED);
      } else {
        width = rows.size(row);
        state = elements.isValid(rows.start(row), width) ? state : Validity.NULL;
      }
    }
    return new Matrix(rows, width, state);
  }

  int height() {
    return rows.rows();
  }

  FlatVector elements() {
    return (FlatVector) rows.elements();
  }

  int start(int row) {
    return rows.start(row);
  }
}
