package io.arraylane.eval;

import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/**
 * A function of whole vectors. Bad data never makes it throw: the row is marked {@link
 * Validity#FAILED}. It may therefore compute rows that a condition goes on to discard.
 *
 * <p>An instance owns the memory of its result, so it serves one place in one thread's tree.
 */
public abstract class BatchFunction {
  private final ValueType type;

  protected BatchFunction(ValueType type) {
    this.type = type;
  }

  public final ValueType type() {
    return type;
  }

  /** Each argument has {@code rows} rows, at least one. The result lasts until the next call. */
  public final ValueVector apply(int rows, ValueVector... arguments) {
    for (ValueVector argument : arguments) {
      if (!(argument instanceof ConstantVector)) {
        return compute(rows, arguments);
      }
    }
    ValueVector[] values = new ValueVector[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = ((ConstantVector) arguments[i]).value();
    }
    ValueVector once = compute(1, values);
    return new ConstantVector(once instanceof ConstantVector same ? same.value() : once, rows);
  }

  /** Some argument is not constant, so a lone argument never is. */
  protected abstract ValueVector compute(int rows, ValueVector[] arguments);
}
