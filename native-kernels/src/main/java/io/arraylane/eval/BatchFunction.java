package io.arraylane.eval;

import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;

/**
 * A function of whole vectors. Bad data never makes it throw: the row is marked {@link
 * Validity#FAILED}. It may therefore compute rows that a condition goes on to discard.
 *
 * <p>It is immutable, so threads may share it. It borrows all its memory from the {@link
 * Workspace}, and leaves it to the caller to end those loans.
 */
public abstract class BatchFunction implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ValueType type;

  protected BatchFunction(ValueType type) {
    this.type = type;
  }

  public final ValueType type() {
    return type;
  }

  /** Each argument has {@code rows} rows, at least one. The result may share their memory. */
  public final ValueVector apply(int rows, ValueVector[] arguments, Workspace workspace) {
    for (ValueVector argument : arguments) {
      if (!(argument instanceof ConstantVector)) {
        return compute(rows, arguments, workspace);
      }
    }
    ValueVector[] values = new ValueVector[arguments.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = ((ConstantVector) arguments[i]).value();
    }
    ValueVector once = compute(1, values, workspace);
    return new ConstantVector(once instanceof ConstantVector same ? same.value() : once, rows);
  }

  /** At least one argument is not a {@link ConstantVector}. */
  protected abstract ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace);
}
