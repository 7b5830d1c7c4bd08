package io.arraylane.function.list;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.io.Serializable;

/** Turns each list of numbers into another, such as its bytes. One that holds a NULL gives NULL. */
public final class Recode extends BatchFunction {
  private static final long serialVersionUID = 1L;

  /** What is made of one list. */
  public interface Coding extends Serializable {
    /** The type of the result's elements. */
    Primitive type();

    /** Writes the result at the builder's end, and returns its size, or -1 if the list has none. */
    int write(FlatVector list, VectorBuilder target, Scratch scratch);
  }

  private final Coding coding;

  public Recode(Coding coding) {
    super(new ValueType(coding.type(), 1));
    this.coding = coding;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    SequenceVector lists = (SequenceVector) arguments[0];
    VectorBuilder results = new VectorBuilder(type());
    results.begin(rows, scratch);
    int mark = scratch.mark();
    for (int row = 0; row < rows; row++) {
      byte state = lists.state(row);
      if (state == Validity.VALID) {
        state =
            append(
                (FlatVector) lists.elements().slice(lists.start(row), lists.size(row)),
                results.elements(),
                scratch);
        scratch.release(mark);
        OversizedBatch.check(rows, results.totalRows());
      }
      results.endRows(1, state);
    }
    return results.build();
  }

  private byte append(FlatVector list, VectorBuilder target, Scratch scratch) {
    if (!list.validity().isValid(0, list.rows())) {
      return Validity.NULL;
    }
    int size = coding.write(list, target, scratch);
    target.endRows(Math.max(0, size), Validity.VALID);
    return size < 0 ? Validity.FAILED : Validity.VALID;
  }
}
