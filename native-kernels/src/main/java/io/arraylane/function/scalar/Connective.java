package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;

/** AND or OR. A left operand that decides the row hides a failure on the right. */
public final class Connective extends FlatFunction {
  private static final long serialVersionUID = 1L;

  // The value of one operand that settles the result: false for AND, true for OR.
  private final long decisive;

  private Connective(long decisive) {
    super(Primitive.BOOLEAN);
    this.decisive = decisive;
  }

  public static Connective and() {
    return new Connective(0);
  }

  public static Connective or() {
    return new Connective(1);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    long[] a = Operand.longs(arguments[0], scratch);
    long[] b = Operand.longs(arguments[1], scratch);
    RowStates states = RowStates.of(rows, scratch);
    if (RowStates.isAllValid(arguments[0]) && RowStates.isAllValid(arguments[1])) {
      for (int i = 0; i < rows; i++) {
        a[i] = decisive == 0 ? a[i] & b[i] : a[i] | b[i];
      }
      return narrowed(a, states, scratch);
    }
    for (int i = 0; i < rows; i++) {
      byte first = arguments[0].state(i);
      byte second = arguments[1].state(i);
      if (first == VALID && a[i] == decisive) {
        continue;
      }
      if (first != FAILED && second == VALID && b[i] == decisive) {
        a[i] = decisive;
      } else {
        // FAILED outranks NULL, which outranks VALID.
        states.mark(i, (byte) Math.max(first, second));
      }
    }
    return narrowed(a, states, scratch);
  }
}
