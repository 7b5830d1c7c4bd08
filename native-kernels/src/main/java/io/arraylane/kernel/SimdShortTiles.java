package io.arraylane.kernel;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A tile is four rows by two registers. An integer addition is quick, so eight sums keep the
 * processor busy. With ten or twelve, Java 17 ran at two thirds of the speed.
 */
final class SimdShortTiles extends ShortTiles {
  private static final VectorSpecies<Float> FLOATS = SimdTiles.FLOATS;
  private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
  private static final VectorSpecies<Short> SHORTS = FLOATS.withLanes(short.class);

  // Registers are cast before they are stored, for the reason that SimdTiles gives.
  private static final Class<? extends FloatVector> FLOAT_CLASS = SimdTiles.FLOAT_CLASS;
  private static final Class<? extends IntVector> INT_CLASS =
      INTS.vectorType().asSubclass(IntVector.class);
  private static final Class<? extends ShortVector> SHORT_CLASS =
      SHORTS.vectorType().asSubclass(ShortVector.class);

  private static final int LANES = FLOATS.length();
  private static final int WIDTH = 2 * LANES;

  // Adding this rounds a small float to an integer, which is then the sum's lowest bits.
  private static final float ROUNDER = 0x1.8p23f;

  @Override
  public boolean isFaster() {
    return true;
  }

  // The order in which reduceLanes adds may vary. That changes a bound slightly, and no result.
  @Override
  float largerHalfSquare(float[] values, int from, int to) {
    FloatVector lows = FloatVector.zero(FLOATS);
    FloatVector highs = lows;
    for (int word = from / 2; word < to / 2; word += LANES) {
      int at = word + (word & -HALF_CHUNK);
      FloatVector low = FloatVector.fromArray(FLOATS, values, at);
      FloatVector high = FloatVector.fromArray(FLOATS, values, at + HALF_CHUNK);
      lows = low.mul(low).add(lows);
      highs = high.mul(high).add(highs);
    }
    return Math.max(lows.reduceLanes(VectorOperators.ADD), highs.reduceLanes(VectorOperators.ADD));
  }

  @Override
  public float round(float[] values, int depth, float factor, int[] words) {
    FloatVector factors = FloatVector.broadcast(FLOATS, factor);
    FloatVector rounder = FloatVector.broadcast(FLOATS, ROUNDER);
    IntVector lowBits = IntVector.broadcast(INTS, 0xFFFF);
    FloatVector squares = FloatVector.zero(FLOATS);
    for (int word = 0; word < depth / 2; word += LANES) {
      int at = word + (word & -HALF_CHUNK);
      FloatVector low = FloatVector.fromArray(FLOATS, values, at).mul(factors);
      FloatVector high = FloatVector.fromArray(FLOATS, values, at + HALF_CHUNK).mul(factors);
      FloatVector lowSum = low.add(rounder);
      FloatVector highSum = high.add(rounder);
      IntVector both =
          highSum
              .reinterpretAsInts()
              .lanewise(VectorOperators.LSHL, Short.SIZE)
              .or(lowSum.reinterpretAsInts().and(lowBits));
      INT_CLASS.cast(both).intoArray(words, word);
      low = low.sub(lowSum.sub(rounder));
      high = high.sub(highSum.sub(rounder));
      squares = low.mul(low).add(high.mul(high)).add(squares);
    }
    return squares.reduceLanes(VectorOperators.ADD);
  }

  // The steps are separate methods because C2 stops inlining once a compilation is large, and the
  // registers then live on the heap.
  @Override
  public void multiply(int[] panel, int[][] rows, int depth, short[] sums, float[] products) {
    for (int from = 0; from < depth; from += SEGMENT) {
      multiplySegment(panel, rows, from / 2, Math.min(depth, from + SEGMENT) / 2, sums);
      widen(sums, from > 0, products);
    }
  }

  // A running sum is always the argument of add. As its receiver, C2 would know its class only from
  // a profile that all users of the Vector API share, and without one would keep it on the heap.
  private static void multiplySegment(int[] panel, int[][] rows, int from, int to, short[] sums) {
    int[] a = rows[0];
    int[] b = rows[1];
    int[] c = rows[2];
    int[] d = rows[3];
    ShortVector a0 = ShortVector.zero(SHORTS);
    ShortVector a1 = a0;
    ShortVector b0 = a0;
    ShortVector b1 = a0;
    ShortVector c0 = a0;
    ShortVector c1 = a0;
    ShortVector d0 = a0;
    ShortVector d1 = a0;
    for (int i = from; i < to; i++) {
      ShortVector low = IntVector.fromArray(INTS, panel, i * WIDTH).reinterpretAsShorts();
      ShortVector high = IntVector.fromArray(INTS, panel, i * WIDTH + LANES).reinterpretAsShorts();
      ShortVector x = IntVector.broadcast(INTS, a[i]).reinterpretAsShorts();
      a0 = low.mul(x).add(a0);
      a1 = high.mul(x).add(a1);
      x = IntVector.broadcast(INTS, b[i]).reinterpretAsShorts();
      b0 = low.mul(x).add(b0);
      b1 = high.mul(x).add(b1);
      x = IntVector.broadcast(INTS, c[i]).reinterpretAsShorts();
      c0 = low.mul(x).add(c0);
      c1 = high.mul(x).add(c1);
      x = IntVector.broadcast(INTS, d[i]).reinterpretAsShorts();
      d0 = low.mul(x).add(d0);
      d1 = high.mul(x).add(d1);
    }
    SHORT_CLASS.cast(a0).intoArray(sums, 0);
    SHORT_CLASS.cast(a1).intoArray(sums, WIDTH);
    SHORT_CLASS.cast(b0).intoArray(sums, 2 * WIDTH);
    SHORT_CLASS.cast(b1).intoArray(sums, 3 * WIDTH);
    SHORT_CLASS.cast(c0).intoArray(sums, 4 * WIDTH);
    SHORT_CLASS.cast(c1).intoArray(sums, 5 * WIDTH);
    SHORT_CLASS.cast(d0).intoArray(sums, 6 * WIDTH);
    SHORT_CLASS.cast(d1).intoArray(sums, 7 * WIDTH);
  }

  /** Adds up the two sums of each pair of embeddings, and stores them or adds them to the rest. */
  private static void widen(short[] sums, boolean adds, float[] products) {
    for (int at = 0; at < ROWS * WIDTH; at += LANES) {
      IntVector both = ShortVector.fromArray(SHORTS, sums, 2 * at).reinterpretAsInts();
      FloatVector sum =
          (FloatVector)
              both.lanewise(VectorOperators.LSHL, Short.SIZE)
                  .lanewise(VectorOperators.ASHR, Short.SIZE)
                  .add(both.lanewise(VectorOperators.ASHR, Short.SIZE))
                  .convert(VectorOperators.I2F, 0);
      if (adds) {
        FLOAT_CLASS
            .cast(sum.add(FloatVector.fromArray(FLOATS, products, at)))
            .intoArray(products, at);
      } else {
        FLOAT_CLASS.cast(sum).intoArray(products, at);
      }
    }
  }
}
