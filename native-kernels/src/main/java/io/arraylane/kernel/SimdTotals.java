package io.arraylane.kernel;

import static io.arraylane.kernel.SimdLanes.DOUBLES;
import static io.arraylane.kernel.SimdLanes.load;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** Half a register of floats widens to a whole one of doubles in one instruction. */
final class SimdTotals extends Totals {
  private static final int LANES = DOUBLES.length();
  private static final VectorSpecies<Float> HALF =
      VectorSpecies.of(float.class, VectorShape.forBitSize(LANES * Float.SIZE));

  @Override
  public void add(float[] values, int from, double[] totals) {
    int i = 0;
    for (int end = totals.length & -LANES; i < end; i += LANES) {
      FloatVector narrow = FloatVector.fromArray(HALF, values, from + i);
      load(totals, i)
          .add(narrow.convertShape(VectorOperators.F2D, DOUBLES, 0))
          .intoArray(totals, i);
    }
    for (; i < totals.length; i++) {
      totals[i] += values[from + i];
    }
  }

  @Override
  public void add(double[] values, int from, double[] totals) {
    int i = 0;
    for (int end = totals.length & -LANES; i < end; i += LANES) {
      load(totals, i).add(load(values, from + i)).intoArray(totals, i);
    }
    for (; i < totals.length; i++) {
      totals[i] += values[from + i];
    }
  }
}
