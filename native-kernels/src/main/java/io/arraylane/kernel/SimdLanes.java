package io.arraylane.kernel;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** What the SIMD kernels share. Every method is small enough to be inlined, as vectors require. */
final class SimdLanes {
  static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;

  private static final VectorShuffle<Float> FLOAT_SWAP_1 = swap(FLOATS, 1);
  private static final VectorShuffle<Float> FLOAT_SWAP_2 = swap(FLOATS, 2);
  private static final VectorShuffle<Double> DOUBLE_SWAP_1 = swap(DOUBLES, 1);

  private SimdLanes() {}

  private static <E> VectorShuffle<E> swap(VectorSpecies<E> species, int distance) {
    return VectorShuffle.fromOp(species, lane -> lane ^ distance);
  }

  static FloatVector load(float[] values, int at) {
    return FloatVector.fromArray(FLOATS, values, at);
  }

  static DoubleVector load(double[] values, int at) {
    return DoubleVector.fromArray(DOUBLES, values, at);
  }

  static FloatVector multiplyAdd(FloatVector a, FloatVector b, FloatVector sum) {
    return Simd.HAS_FMA ? a.fma(b, sum) : a.mul(b).add(sum);
  }

  static DoubleVector multiplyAdd(DoubleVector a, DoubleVector b, DoubleVector sum) {
    return Simd.HAS_FMA ? a.fma(b, sum) : a.mul(b).add(sum);
  }

  // reduceLanes may change its order once compiled, and a retried task must return the same bits.
  // These add neighbours within each 128 bits, then those sums from left to right.

  static float addLanes(FloatVector lanes) {
    FloatVector pairs = lanes.add(lanes.rearrange(FLOAT_SWAP_1));
    FloatVector fours = pairs.add(pairs.rearrange(FLOAT_SWAP_2));
    float total = fours.lane(0);
    if (FLOATS.length() >= 8) {
      total += fours.lane(4);
    }
    if (FLOATS.length() >= 16) {
      total += fours.lane(8) + fours.lane(12);
    }
    for (int lane = 16; lane < FLOATS.length(); lane += 4) {
      total += fours.lane(lane);
    }
    return total;
  }

  static double addLanes(DoubleVector lanes) {
    DoubleVector pairs = lanes.add(lanes.rearrange(DOUBLE_SWAP_1));
    double total = pairs.lane(0);
    if (DOUBLES.length() >= 4) {
      total += pairs.lane(2);
    }
    if (DOUBLES.length() >= 8) {
      total += pairs.lane(4) + pairs.lane(6);
    }
    for (int lane = 8; lane < DOUBLES.length(); lane += 2) {
      total += pairs.lane(lane);
    }
    return total;
  }
}
