package io.arraylane.lambda;

import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.Arrays;

/** Keeps the elements whose value is true. A row fails if any of its invocations does. */
final class FilterSink implements Sink {

  private SequenceVector source;
  private RowStates states;
  private Scratch lender;
  // First how many elements each row keeps, one place on; at the end, where each row starts.
  private int[] offsets;
  private int[] positions;
  private int kept;

  @Override
  public void begin(
      ValueVector[] arguments,
      SequenceVector[] lists,
      int[] sizes,
      RowStates rowStates,
      Scratch scratch) {
    states = rowStates;
    source = lists[0];
    lender = scratch;
    int rows = states.rows();
    long total = Arrays.stream(sizes, 0, rows).asLongStream().sum();
    OversizedBatch.check(rows, total);
    positions = scratch.ints((int) total);
    offsets = scratch.ints(rows + 1);
    Arrays.fill(offsets, 0, rows + 1, 0);
    kept = 0;
  }

  @Override
  public void accept(Run run, ValueVector values) {
    FlatVector verdicts = (FlatVector) Gather.expand(values, lender);
    byte[] holds = (byte[]) verdicts.values();
    for (int piece = 0, at = 0; piece < run.pieces(); at += run.length(piece++)) {
      int row = run.row(piece);
      int first = source.start(row) + run.localStart(piece);
      int before = kept;
      for (int i = 0; i < run.length(piece); i++) {
        // Written whether it is kept or not, to avoid a branch on the data.
        positions[kept] = first + i;
        kept += verdicts.validity().isValid(at + i) ? holds[verdicts.offset() + at + i] & 1 : 0;
      }
      offsets[row + 1] += kept - before;
      if (verdicts.validity().hasFailure(at, run.length(piece))) {
        states.mark(row, Validity.FAILED);
      }
    }
  }

  @Override
  public ValueVector finish() {
    for (int row = 0; row < states.rows(); row++) {
      offsets[row + 1] += offsets[row];
    }
    ValueVector elements = Gather.take(source.elements(), positions, kept, lender);
    return new ListVector(elements, offsets, 0, states.rows(), states.validity());
  }
}
