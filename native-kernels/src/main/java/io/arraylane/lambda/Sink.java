package io.arraylane.lambda;

import io.arraylane.eval.RowStates;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;

/** Makes a {@link ListLambda}'s result from the values of its body. For one thread. */
interface Sink {
  interface Factory extends Serializable {
    Sink create(ValueType bodyType);
  }

  /**
   * Starts a batch. Borrow here all that must outlast a run.
   *
   * @param arguments the lists as they came, then the captures
   * @param sizes how many invocations each row has: none if it is not valid
   * @param states the states of the result's rows, which the sink may go on to mark
   */
  void begin(
      ValueVector[] arguments,
      SequenceVector[] lists,
      int[] sizes,
      RowStates states,
      Scratch scratch);

  /**
   * Takes a value for each invocation of the run. Runs come in order of row, then of element. The
   * values, and whatever this call borrows, last only until it returns.
   */
  void accept(Run run, ValueVector values);

  ValueVector finish();
}
