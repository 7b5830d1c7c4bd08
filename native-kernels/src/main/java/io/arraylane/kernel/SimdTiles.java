package io.arraylane.kernel;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A tile is six rows by two registers. Twelve sums, two panel registers and one broadcast value fit
 * the sixteen registers of AVX2, the fewest that any SIMD machine has.
 */
final class SimdTiles extends Tiles {
  private static final VectorSpecies<Float> FLOATS =
      SimdLanes.FLOATS.length() > 16 ? FloatVector.SPECIES_512 : SimdLanes.FLOATS;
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
      b1.intoArray(products, 3 * LANES);
      x = FloatVector.broadcast(FLOATS, c[i]);
      c0 = FMA ? low.fma(x, c0) : low.mul(x).add(c0);
      c1 = FMA ? high.fma(x, c1) : high.mul(x).add(c1);
      x = FloatVector.broadcast(FLOATS, d[i]);
      d0 = FMA ? low.fma(x, d0) : low.mul(x).add(d0);
      d1 = FMA ? high.fma(x, d1) : high.mul(x).add(d1);
      d1.intoArray(products, 7 * LANES);
      x = FloatVector.broadcast(FLOATS, e[i]);
      e0 = FMA ? low.fma(x, e0) : low.mul(x).add(e0);
      e1 = FMA ? high.fma(x, e1) : high.mul(x).add(e1);
      x = FloatVector.broadcast(FLOATS, f[i]);
      f0 = FMA ? low.fma(x, f0) : low.mul(x).add(f0);
      f1 = FMA ? high.fma(x, f1) : high.mul(x).add(f1);
    }
    a0.intoArray(products, 0);
    a1.intoArray(products, LANES);
    b0.intoArray(products, 2 * LANES);
    b1.intoArray(products, 3 * LANES);
    c0.intoArray(products, 4 * LANES);
    c1.intoArray(products, 5 * LANES);
    d0.intoArray(products, 6 * LANES);
    d1.intoArray(products, 7 * LANES);
    e0.intoArray(products, 8 * LANES);
    e1.intoArray(products, 9 * LANES);
    f0.intoArray(products, 10 * LANES);
    f1.intoArray(products, 11 * LANES);
  }

  @Override
  public boolean findReaching(float[] products, float[] rowBars, float[] panelBars, int[] hits) {
    FloatVector none = FloatVector.zero(FLOATS);
    FloatVector lowBits = FloatVector.fromArray(FLOATS, BITS, 0);
    FloatVector highBits = FloatVector.fromArray(FLOATS, BITS, LANES);
    FloatVector lowBars = FloatVector.fromArray(FLOATS, panelBars, 0);
    FloatVector highBars = FloatVector.fromArray(FLOATS, panelBars, LANES);
    int any = 0;
    for (int row = 0; row < ROWS; row++) {
      FloatVector bar = FloatVector.broadcast(FLOATS, rowBars[row]);
      FloatVector low = FloatVector.fromArray(FLOATS, products, row * WIDTH);
      FloatVector high = FloatVector.fromArray(FLOATS, products, row * WIDTH + LANES);
      low =
          none.blend(
              lowBits,
              low.compare(VectorOperators.GE, bar).or(low.compare(VectorOperators.GE, lowBars)));
      high =
          none.blend(
              highBits,
              high.compare(VectorOperators.GE, bar).or(high.compare(VectorOperators.GE, highBars)));
      hits[row] =
          low.reinterpretAsInts().or(high.reinterpretAsInts()).reduceLanes(VectorOperators.OR);
      any |= hits[row];
    }
    return any != 0;
  }
}
