package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueVector;

/** AND or OR. A left operand that decides the row hides a failure on the right. */
public final class Connective extends FlatFunction {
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
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    long[] a = left.longs(arguments[0]);
    long[] b = right.longs(arguments[1]);
    states.begin(rows);
    if (RowStates.isAllValid(arguments[0]) && RowStates.isAllValid(arguments[1])) {
      for (int i = 0; i < rows; i++) {
        a[i] = decisive == 0 ? a[i] & b[i] : a[i] | b[i];
      }
      return finish(a, rows);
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
        states.mark(i, (byte) Math.max(first, second));
      }
    }
    return finish(a, rows);
  }
}
