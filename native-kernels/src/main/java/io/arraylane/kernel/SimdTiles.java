package io.arraylane.kernel;

import static io.arraylane.kernel.SimdLanes.FLOATS;
import static io.arraylane.kernel.SimdLanes.load;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * A tile is six rows by two registers. Twelve sums, two panel registers and one broadcast value fit
 * the sixteen registers of AVX2, the fewest that any SIMD machine has.
 */
final class SimdTiles extends Tiles {
  private static final int LANES = FLOATS.length();
  private static final int WIDTH = 2 * LANES;
  private static final boolean FMA = Simd.HAS_FMA;

  @Override
  public int width() {
    return WIDTH;
  }

  // No helper takes a vector here. C2 stops inlining our methods once a compilation is this large,
  // and a vector that is passed to a call lives on the heap.
  @Override
  void addTile(float[] panel, float[] rows, int start, int from, int to, float[] out, int at) {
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
    for (int i = from; i < to; i++) {
      FloatVector low = FloatVector.fromArray(FLOATS, panel, i * WIDTH);
      FloatVector high = FloatVector.fromArray(FLOATS, panel, i * WIDTH + LANES);
      FloatVector x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS]);
      a0 = FMA ? low.fma(x, a0) : low.mul(x).add(a0);
      a1 = FMA ? high.fma(x, a1) : high.mul(x).add(a1);
      x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS + 1]);
      b0 = FMA ? low.fma(x, b0) : low.mul(x).add(b0);
      b1 = FMA ? high.fma(x, b1) : high.mul(x).add(b1);
      x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS + 2]);
      c0 = FMA ? low.fma(x, c0) : low.mul(x).add(c0);
      c1 = FMA ? high.fma(x, c1) : high.mul(x).add(c1);
      x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS + 3]);
      d0 = FMA ? low.fma(x, d0) : low.mul(x).add(d0);
      d1 = FMA ? high.fma(x, d1) : high.mul(x).add(d1);
      x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS + 4]);
      e0 = FMA ? low.fma(x, e0) : low.mul(x).add(e0);
      e1 = FMA ? high.fma(x, e1) : high.mul(x).add(e1);
      x = FloatVector.broadcast(FLOATS, rows[start + i * ROWS + 5]);
      f0 = FMA ? low.fma(x, f0) : low.mul(x).add(f0);
      f1 = FMA ? high.fma(x, f1) : high.mul(x).add(f1);
    }
    a0.add(FloatVector.fromArray(FLOATS, out, at)).intoArray(out, at);
    a1.add(FloatVector.fromArray(FLOATS, out, at + LANES)).intoArray(out, at + LANES);
    b0.add(FloatVector.fromArray(FLOATS, out, at + 2 * LANES)).intoArray(out, at + 2 * LANES);
    b1.add(FloatVector.fromArray(FLOATS, out, at + 3 * LANES)).intoArray(out, at + 3 * LANES);
    c0.add(FloatVector.fromArray(FLOATS, out, at + 4 * LANES)).intoArray(out, at + 4 * LANES);
    c1.add(FloatVector.fromArray(FLOATS, out, at + 5 * LANES)).intoArray(out, at + 5 * LANES);
    d0.add(FloatVector.fromArray(FLOATS, out, at + 6 * LANES)).intoArray(out, at + 6 * LANES);
    d1.add(FloatVector.fromArray(FLOATS, out, at + 7 * LANES)).intoArray(out, at + 7 * LANES);
    e0.add(FloatVector.fromArray(FLOATS, out, at + 8 * LANES)).intoArray(out, at + 8 * LANES);
    e1.add(FloatVector.fromArray(FLOATS, out, at + 9 * LANES)).intoArray(out, at + 9 * LANES);
    f0.add(FloatVector.fromArray(FLOATS, out, at + 10 * LANES)).intoArray(out, at + 10 * LANES);
    f1.add(FloatVector.fromArray(FLOATS, out, at + 11 * LANES)).intoArray(out, at + 11 * LANES);
  }

  @Override
  public int nextReaching(
      float[] products,
      float[] slopes,
      float[] bars,
      float[] norms,
      float[] offsets,
      int from,
      int count) {
    FloatVector lowSlopes = load(slopes, 0);
    FloatVector highSlopes = load(slopes, LANES);
    FloatVector lowBars = load(bars, 0);
    FloatVector highBars = load(bars, LANES);
    for (int row = from; row < count; row++) {
      FloatVector norm = FloatVector.broadcast(FLOATS, norms[row]);
      FloatVector offset = FloatVector.broadcast(FLOATS, offsets[row]);
      FloatVector low = FloatVector.fromArray(FLOATS, products, row * WIDTH);
      FloatVector high = FloatVector.fromArray(FLOATS, products, row * WIDTH + LANES);
      low = low.add(lowSlopes.mul(norm).add(offset));
      high = high.add(highSlopes.mul(norm).add(offset));
      if (low.compare(VectorOperators.GE, lowBars)
          .or(high.compare(VectorOperators.GE, highBars))
          .anyTrue()) {
        return row;
      }
    }
    return count;
  }
}
