package io.arraylane.lambda;

import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/**
 * The commonest fold, {@code (sum, x) -> sum + f(x)}. Since f does not use the sum, it runs along
 * the list, and only the additions are made in order. See {@link ListLambda#sum}.
 */
final class SumSink implements Sink {
  private final Primitive type;
  private final boolean skipsAfterNull;
  private RowStates states;
  private RowStates sumStates;
  private Scratch lender;
  // A FLOAT sum is exact here between its pieces.
  private double[] sums;

  SumSink(Primitive type, boolean skipsAfterNull) {
    this.type = type;
    this.skipsAfterNull = skipsAfterNull;
  }

  @Override
  public void begin(
      ValueVector[] arguments,
      SequenceVector[] lists,
      int[] sizes,
      RowStates rowStates,
      Scratch scratch) {
    states = rowStates;
    lender = scratch;
    ValueVector start = arguments[arguments.length - 1];
    sums = Operand.doubles(start, scratch);
    sumStates = RowStates.of(states.rows(), scratch, start);
  }

  @Override
  public void accept(Run run, ValueVector values) {
    FlatVector terms = (FlatVector) Gather.expand(values, lender);
    for (int piece = 0, at = 0; piece < run.pieces(); at += run.length(piece++)) {
      int row = run.row(piece);
      sums[row] = add(sums[row], terms.values(), terms.offset() + at, run.length(piece));
      if (!terms.validity().isValid(at, run.length(piece))) {
        for (int i = at; i < at + run.length(piece); i++) {
          sumStates.mark(row, terms.state(i));
          if (!skipsAfterNull && terms.state(i) == Validity.FAILED) {
            states.mark(row, Validity.FAILED);
          }
        }
      }
    }
  }

  private double add(double start, Object terms, int from, int count) {
    if (type == Primitive.FLOAT) {
      float sum = (float) start;
      for (int i = from; i < from + count; i++) {
        sum += ((float[]) terms)[i];
      }
      return sum;
    }
    double sum = start;
    if (terms instanceof float[] floats) {
      for (int i = from; i < from + count; i++) {
        sum += floats[i];
      }
    } else {
      for (int i = from; i < from + count; i++) {
        sum += ((double[]) terms)[i];
      }
    }
    return sum;
  }

  @Override
  public ValueVector finish() {
    int rows = states.rows();
    for (int row = 0; row < rows; row++) {
      states.mark(row, sumStates.state(row) == Validity.FAILED ? Validity.FAILED : Validity.VALID);
    }
    Object values = sums;
    if (type == Primitive.FLOAT) {
      values = lender.floats(rows);
      Operand.narrow(sums, (float[]) values, rows);
    }
    return new FixedSizeListVector(
        new FlatVector(type, values, 0, rows, sumStates.validity()), 1, rows, states.validity());
  }
}
