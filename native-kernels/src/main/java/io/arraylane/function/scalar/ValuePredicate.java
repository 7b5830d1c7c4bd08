package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;

/** A question about one value, whose answer is never NULL. */
public final class ValuePredicate extends FlatFunction {
  private static final long serialVersionUID = 1L;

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
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    Validity validity = RowStates.validityOf(arguments[0]);
    double[] values = kind == Kind.IS_NAN ? Operand.doubles(arguments[0], scratch) : null;
    byte[] out = scratch.bytes(rows);
    RowStates states = RowStates.of(rows, scratch);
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
    return result(out, states);
  }
}
