package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** A question about one value, whose answer is never NULL. */
public final class ValuePredicate extends FlatFunction {
  /** The null tests take lists too. */
  public enum Kind {
    IS_NULL,
    IS_NOT_NULL,
    IS_NAN
  }

  private final Kind kind;

  public ValuePredicate(Kind kind) {
    super(Primitive.BOOLEAN);
    this.kind = kind;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    Validity validity = RowStates.validityOf(arguments[0]);
    double[] values = kind == Kind.IS_NAN ? left.doubles(arguments[0]) : null;
    byte[] out = (byte[]) output.reserve(primitive, rows);
    states.begin(rows);
    for (int i = 0; i < rows; i++) {
      byte state = validity.state(i);
      boolean holds =
          switch (kind) {
            case IS_NULL -> state == NULL;
            case IS_NOT_NULL -> state == VALID;
            case IS_NAN -> state == VALID && Double.isNaN(values[i]);
          };
      out[i] = (byte) (holds ? 1 : 0);
      if (state == FAILED) {
        states.mark(i, FAILED);
      }
    }
    return finish(rows);
  }
}
