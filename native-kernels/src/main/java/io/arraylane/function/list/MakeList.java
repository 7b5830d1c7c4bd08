package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;

/** The list of its arguments, of which there is at least one. */
public final class MakeList extends BatchFunction {
  private static final long serialVersionUID = 1L;

  public MakeList(ValueType element) {
    super(element.list());
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch);
    VectorBuilder elements = new VectorBuilder(type().element());
    elements.begin(0, scratch);
    for (int row = 0; row < rows; row++) {
      for (ValueVector argument : arguments) {
        elements.append(argument, row, 1);
        if (argument.state(row) == Validity.FAILED) {
          states.mark(row, Validity.FAILED);
        }
      }
      OversizedBatch.check(rows, elements.totalRows());
    }
    return new FixedSizeListVector(elements.build(), arguments.length, rows, states.validity());
  }
}
