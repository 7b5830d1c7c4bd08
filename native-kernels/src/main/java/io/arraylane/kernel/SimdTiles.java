package io.arraylane.kernel;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A tile is six rows by two registers. Twelve sums, two panel registers and one broadcast value fit
 * the sixteen registers of AVX2, the fewest that any SIMD machine has.
 */
final class SimdTiles extends Tiles {
  static final VectorSpecies<Float> FLOATS =
      SimdLanes.FLOATS.length() > 16 ? FloatVector.SPECIES_512 : SimdLanes.FLOATS;

  // In a large method, Java 17 may compile a store before it has worked out the register's class.
  // It then keeps the register on the heap, which is ten times slower. A cast tells it the class.
  static final Class<? extends FloatVector> FLOAT_CLASS =
      FLOATS.vectorType().asSubclass(FloatVector.class);

  private static final int LANES = FLOATS.length();
  private static final int WIDTH = 2 * LANES;
  private static final boolean FMA = Simd.HAS_FMA;

  // Element j has the bits of the int 1 << j. Java 17 has no quick way from a mask to its bits.
  private static final float[] BITS = new float[WIDTH];

  static {
    for (int j = 0; j < WIDTH; j++) {
      BITS[j] = Float.intBitsToFloat(1 << j);
    }
  }

  @Override
  public int width() {
    return WIDTH;
  }

  // No helper takes a register here. C2 stops inlining our methods once a compilation is this
  // large, and a register that is passed to a call lives on the heap.
  @Override
  public void multiply(float[] panel, float[][] rows, int depth, float[] products) {
    float[] a = rows[0];
    float[] b = rows[1];
    float[] c = rows[2];
    float[] d = rows[3];
    float[] e = rows[4];
    float[] f = rows[5];
    FloatVector a0 = FloatVector.zero(FLOATS);
    FloatVector a1 = a0;
    FloatVector b0 = a0;
    FloatVector b1 = a0;
    FloatVector c0 = a0;
    FloatVector c1 = a0;
    FloatVector d0 = a0;
    FloatVector d1 = a0;
    FloatVector e0 = a0;
    FloatVector e1 = a0;
    FloatVector f0 = a0;
    FloatVector f1 = a0;
    for (int i = 0; i < depth; i++) {
      FloatVector low = FloatVector.fromArray(FLOATS, panel, i * WIDTH);
      FloatVector high = FloatVector.fromArray(FLOATS, panel, i * WIDTH + LANES);
      FloatVector x = FloatVector.broadcast(FLOATS, a[i]);
      a0 = FMA ? low.fma(x, a0) : low.mul(x).add(a0);
      a1 = FMA ? high.fma(x, a1) : high.mul(x).add(a1);
      x = FloatVector.broadcast(FLOATS, b[i]);
      b0 = FMA ? low.fma(x, b0) : low.mul(x).add(b0);
      b1 = FMA ? high.fma(x, b1) : high.mul(x).add(b1);
      // No load may pass these stores. Without them C2 loads all six values first, and then has to
      // keep two sums on the stack, which halves the speed.
      FLOAT_CLASS.cast(b1).intoArray(products, 3 * LANES);
      x = FloatVector.broadcast(FLOATS, c[i]);
      c0 = FMA ? low.fma(x, c0) : low.mul(x).add(c0);
      c1 = FMA ? high.fma(x, c1) : high.mul(x).add(c1);
      x = FloatVector.broadcast(FLOATS, d[i]);
      d0 = FMA ? low.fma(x, d0) : low.mul(x).add(d0);
      d1 = FMA ? high.fma(x, d1) : high.mul(x).add(d1);
      FLOAT_CLASS.cast(d1).intoArray(products, 7 * LANES);
      x = FloatVector.broadcast(FLOATS, e[i]);
      e0 = FMA ? low.fma(x, e0) : low.mul(x).add(e0);
      e1 = FMA ? high.fma(x, e1) : high.mul(x).add(e1);
      x = FloatVector.broadcast(FLOATS, f[i]);
      f0 = FMA ? low.fma(x, f0) : low.mul(x).add(f0);
      f1 = FMA ? high.fma(x, f1) : high.mul(x).add(f1);
    }
    FLOAT_CLASS.cast(a0).intoArray(products, 0);
    FLOAT_CLASS.cast(a1).intoArray(products, LANES);
    FLOAT_CLASS.cast(b0).intoArray(products, 2 * LANES);
    FLOAT_CLASS.cast(b1).intoArray(products, 3 * LANES);
    FLOAT_CLASS.cast(c0).intoArray(products, 4 * LANES);
    FLOAT_CLASS.cast(c1).intoArray(products, 5 * LANES);
    FLOAT_CLASS.cast(d0).intoArray(products, 6 * LANES);
    FLOAT_CLASS.cast(d1).intoArray(products, 7 * LANES);
    FLOAT_CLASS.cast(e0).intoArray(products, 8 * LANES);
    FLOAT_CLASS.cast(e1).intoArray(products, 9 * LANES);
    FLOAT_CLASS.cast(f0).intoArray(products, 10 * LANES);
    FLOAT_CLASS.cast(f1).intoArray(products, 11 * LANES);
  }

  @Override
  public boolean findReaching(
      float[] products, float[] rowCutoffs, float[] panelCutoffs, int[] hits) {
    FloatVector none = FloatVector.zero(FLOATS);
    FloatVector lowBits = FloatVector.fromArray(FLOATS, BITS, 0);
    FloatVector highBits = FloatVector.fromArray(FLOATS, BITS, LANES);
    FloatVector lowCutoffs = FloatVector.fromArray(FLOATS, panelCutoffs, 0);
    FloatVector highCutoffs = FloatVector.fromArray(FLOATS, panelCutoffs, LANES);
    int any = 0;
    for (int row = 0; row < ROWS; row++) {
      FloatVector cutoff = FloatVector.broadcast(FLOATS, rowCutoffs[row]);
      FloatVector low = FloatVector.fromArray(FLOATS, products, row * WIDTH);
      FloatVector high = FloatVector.fromArray(FLOATS, products, row * WIDTH + LANES);
      low =
          none.blend(
              lowBits,
              low.compare(VectorOperators.GE, cutoff)
                  .or(low.compare(VectorOperators.GE, lowCutoffs)));
      high =
          none.blend(
              highBits,
              high.compare(VectorOperators.GE, cutoff)
                  .or(high.compare(VectorOperators.GE, highCutoffs)));
      hits[row] =
          low.reinterpretAsInts().or(high.reinterpretAsInts()).reduceLanes(VectorOperators.OR);
      any |= hits[row];
    }
    return any != 0;
  }

  @Override
  public boolean findCandidates(
      float[] products, int rowCount, Terms rows, Terms columns, int first, int[] hits) {
    FloatVector none = FloatVector.zero(FLOATS);
    FloatVector lowBits = FloatVector.fromArray(FLOATS, BITS, 0);
    FloatVector highBits = FloatVector.fromArray(FLOATS, BITS, LANES);
    FloatVector lowScales = FloatVector.fromArray(FLOATS, columns.scales(), first);
    FloatVector highScales = FloatVector.fromArray(FLOATS, columns.scales(), first + LANES);
    FloatVector lowSlacks = FloatVector.fromArray(FLOATS, columns.slacks(), first);
    FloatVector highSlacks = FloatVector.fromArray(FLOATS, columns.slacks(), first + LANES);
    FloatVector lowOffsets = FloatVector.fromArray(FLOATS, columns.offsets(), first);
    FloatVector highOffsets = FloatVector.fromArray(FLOATS, columns.offsets(), first + LANES);
    FloatVector lowCutoffs = FloatVector.fromArray(FLOATS, columns.cutoffs(), first);
    FloatVector highCutoffs = FloatVector.fromArray(FLOATS, columns.cutoffs(), first + LANES);
    int any = 0;
    for (int row = 0; row < rowCount; row++) {
      FloatVector scale = FloatVector.broadcast(FLOATS, rows.scales()[row]);
      FloatVector slack = FloatVector.broadcast(FLOATS, rows.slacks()[row]);
      FloatVector offset = FloatVector.broadcast(FLOATS, rows.offsets()[row]);
      FloatVector cutoff = FloatVector.broadcast(FLOATS, rows.cutoffs()[row]);
      FloatVector low =
          FloatVector.fromArray(FLOATS, products, row * WIDTH)
              .mul(scale.mul(lowScales))
              .add(slack.mul(lowSlacks).add(offset.add(lowOffsets)));
      FloatVector high =
          FloatVector.fromArray(FLOATS, products, row * WIDTH + LANES)
              .mul(scale.mul(highScales))
              .add(slack.mul(highSlacks).add(offset.add(highOffsets)));
      FLOAT_CLASS.cast(low).intoArray(products, row * WIDTH);
      FLOAT_CLASS.cast(high).intoArray(products, row * WIDTH + LANES);
      low =
          none.blend(
              lowBits,
              low.compare(VectorOperators.GE, cutoff)
                  .or(low.compare(VectorOperators.GE, lowCutoffs)));
      high =
          none.blend(
              highBits,
              high.compare(VectorOperators.GE, cutoff)
                  .or(high.compare(VectorOperators.GE, highCutoffs)));
      hits[row] =
          low.reinterpretAsInts().or(high.reinterpretAsInts()).reduceLanes(VectorOperators.OR);
      any |= hits[row];
    }
    return any != 0;
  }
}
