package io.arraylane.function.scalar;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** Its argument, with NULL in each row that failed. */
public final class FailureAsNull extends BatchFunction {
  private static final long serialVersionUID = 1L;

  public FailureAsNull(ValueType type) {
    super(type);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    ValueVector source = arguments[0];
    Validity validity = RowStates.validityOf(source);
    if (!validity.hasFailure(0, rows)) {
      return source;
    }
    RowStates states = RowStates.of(rows, scratch);
    for (int i = 0; i < rows; i++) {
      states.mark(i, validity.isValid(i) ? Validity.VALID : Validity.NULL);
    }
    return source instanceof FlatVector flat
        ? flat.withValidity(states.validity())
        : ((SequenceVector) source).withValidity(states.validity());
  }
}
