package io.arraylane.lambda;

import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/** Looks for a decisive value. Spark stops at the first, so a failure after it does not count. */
final class QuantifierSink implements Sink {
  private static final byte UNDECIDED = 0;
  private static final byte SAW_NULL = 1;
  private static final byte DECIDED = 2;

  private final boolean decisive;
  private final boolean heedsNulls;
  private RowStates states;
  private byte[] progress;

  QuantifierSink(boolean decisive, boolean heedsNulls) {
    this.decisive = decisive;
    this.heedsNulls = heedsNulls;
  }

  @Override
  public void begin(
      ValueVector[] arguments,
      SequenceVector[] lists,
      int[] sizes,
      RowStates rowStates,
      Scratch scratch) {
    states = rowStates;
    progress = scratch.bytes(states.rows());
    Arrays.fill(progress, 0, states.rows(), UNDECIDED);
  }

  @Override
  public void accept(Run run, ValueVector values) {
    FlatVector verdicts = Operand.flat(values);
    byte[] holds = (byte[]) verdicts.values();
    int step = values instanceof ConstantVector ? 0 : 1;
    for (int piece = 0, at = 0; piece < run.pieces(); at += run.length(piece++)) {
      int row = run.row(piece);
      for (int i = at; i < at + run.length(piece) && progress[row] != DECIDED; i++) {
        byte state = verdicts.state(i * step);
        if (state == Validity.NULL) {
          progress[row] = SAW_NULL;
        } else if (state == Validity.FAILED
            || (holds[verdicts.offset() + i * step] != 0) == decisive) {
          states.mark(row, state);
          progress[row] = DECIDED;
        }
      }
    }
  }

  @Override
  public ValueVector finish() {
    for (int row = 0; row < states.rows(); row++) {
      states.mark(row, progress[row] == SAW_NULL && heedsNulls ? Validity.NULL : Validity.VALID);
      progress[row] = (byte) ((progress[row] == DECIDED) == decisive ? 1 : 0);
    }
    return new FlatVector(Primitive.BOOLEAN, progress, 0, states.rows(), states.validity());
  }
}
