package io.arraylane.kernel;

import static io.arraylane.kernel.SimdLanes.DOUBLES;
import static io.arraylane.kernel.SimdLanes.FLOATS;
import static io.arraylane.kernel.SimdLanes.addLanes;
import static io.arraylane.kernel.SimdLanes.load;
import static io.arraylane.kernel.SimdLanes.multiplyAdd;

import java.util.Objects;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;

/**
 * Four sums hide the latency of a multiply-add.
 *
 * <p>Keep each kernel longer than 325 bytes of bytecode, so that C2 never inlines it. In a large
 * caller, C2 would stop inlining before it came to the helpers, and keep the registers on the heap.
 */
final class SimdReductions extends Reductions {
  private static final int FLOAT_LANES = FLOATS.length();
  private static final int DOUBLE_LANES = DOUBLES.length();

  @Override
  double blockDot(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= FLOAT_LANES) {
      Objects.checkFromIndexSize(aFrom, size, a.length);
      FloatVector s0 = FloatVector.zero(FLOATS);
      FloatVector s1 = s0;
      FloatVector s2 = s0;
      FloatVector s3 = s0;
      for (int end = size & -(4 * FLOAT_LANES); i < end; i += 4 * FLOAT_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 =
            multiplyAdd(
                FloatVector.fromArray(FLOATS, a, x), FloatVector.fromArray(FLOATS, b, y), s0);
        s1 =
            multiplyAdd(
                FloatVector.fromArray(FLOATS, a, x + FLOAT_LANES),
                FloatVector.fromArray(FLOATS, b, y + FLOAT_LANES),
                s1);
        s2 =
            multiplyAdd(
                FloatVector.fromArray(FLOATS, a, x + 2 * FLOAT_LANES),
                FloatVector.fromArray(FLOATS, b, y + 2 * FLOAT_LANES),
                s2);
        s3 =
            multiplyAdd(
                FloatVector.fromArray(FLOATS, a, x + 3 * FLOAT_LANES),
                FloatVector.fromArray(FLOATS, b, y + 3 * FLOAT_LANES),
                s3);
      }
      for (int end = size & -FLOAT_LANES; i < end; i += FLOAT_LANES) {
        s0 =
            multiplyAdd(
                FloatVector.fromArray(FLOATS, a, aFrom + i),
                FloatVector.fromArray(FLOATS, b, bFrom + i),
                s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += (double) a[aFrom + i] * b[bFrom + i];
    }
    return total;
  }

  @Override
  double blockDot(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= 2 * DOUBLE_LANES) {
      Objects.checkFromIndexSize(aFrom, size, a.length);
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      DoubleVector s2 = s0;
      DoubleVector s3 = s0;
      for (int end = size & -(4 * DOUBLE_LANES); i < end; i += 4 * DOUBLE_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 =
            multiplyAdd(
                DoubleVector.fromArray(DOUBLES, a, x), DoubleVector.fromArray(DOUBLES, b, y), s0);
        s1 =
            multiplyAdd(
                DoubleVector.fromArray(DOUBLES, a, x + DOUBLE_LANES),
                DoubleVector.fromArray(DOUBLES, b, y + DOUBLE_LANES),
                s1);
        s2 =
            multiplyAdd(
                DoubleVector.fromArray(DOUBLES, a, x + 2 * DOUBLE_LANES),
                DoubleVector.fromArray(DOUBLES, b, y + 2 * DOUBLE_LANES),
                s2);
        s3 =
            multiplyAdd(
                DoubleVector.fromArray(DOUBLES, a, x + 3 * DOUBLE_LANES),
                DoubleVector.fromArray(DOUBLES, b, y + 3 * DOUBLE_LANES),
                s3);
      }
      for (int end = size & -DOUBLE_LANES; i < end; i += DOUBLE_LANES) {
        s0 =
            multiplyAdd(
                DoubleVector.fromArray(DOUBLES, a, aFrom + i),
                DoubleVector.fromArray(DOUBLES, b, bFrom + i),
                s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += a[aFrom + i] * b[bFrom + i];
    }
    return total;
  }

  @Override
  double blockSquaredDistance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= FLOAT_LANES) {
      Objects.checkFromIndexSize(aFrom, size, a.length);
      FloatVector s0 = FloatVector.zero(FLOATS);
      FloatVector s1 = s0;
      FloatVector s2 = s0;
      FloatVector s3 = s0;
      for (int end = size & -(4 * FLOAT_LANES); i < end; i += 4 * FLOAT_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 =
            addSquare(
                FloatVector.fromArray(FLOATS, a, x).sub(FloatVector.fromArray(FLOATS, b, y)), s0);
        s1 =
            addSquare(
                FloatVector.fromArray(FLOATS, a, x + FLOAT_LANES)
                    .sub(FloatVector.fromArray(FLOATS, b, y + FLOAT_LANES)),
                s1);
        s2 =
            addSquare(
                FloatVector.fromArray(FLOATS, a, x + 2 * FLOAT_LANES)
                    .sub(FloatVector.fromArray(FLOATS, b, y + 2 * FLOAT_LANES)),
                s2);
        s3 =
            addSquare(
                FloatVector.fromArray(FLOATS, a, x + 3 * FLOAT_LANES)
                    .sub(FloatVector.fromArray(FLOATS, b, y + 3 * FLOAT_LANES)),
                s3);
      }
      for (int end = size & -FLOAT_LANES; i < end; i += FLOAT_LANES) {
        s0 =
            addSquare(
                FloatVector.fromArray(FLOATS, a, aFrom + i)
                    .sub(FloatVector.fromArray(FLOATS, b, bFrom + i)),
                s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += ScalarReductions.squaredGap(a[aFrom + i], b[bFrom + i]);
    }
    return total;
  }

  @Override
  double blockSquaredDistance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= 2 * DOUBLE_LANES) {
      Objects.checkFromIndexSize(aFrom, size, a.length);
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      DoubleVector s2 = s0;
      DoubleVector s3 = s0;
      for (int end = size & -(4 * DOUBLE_LANES); i < end; i += 4 * DOUBLE_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 =
            addSquare(
                DoubleVector.fromArray(DOUBLES, a, x).sub(DoubleVector.fromArray(DOUBLES, b, y)),
                s0);
        s1 =
            addSquare(
                DoubleVector.fromArray(DOUBLES, a, x + DOUBLE_LANES)
                    .sub(DoubleVector.fromArray(DOUBLES, b, y + DOUBLE_LANES)),
                s1);
        s2 =
            addSquare(
                DoubleVector.fromArray(DOUBLES, a, x + 2 * DOUBLE_LANES)
                    .sub(DoubleVector.fromArray(DOUBLES, b, y + 2 * DOUBLE_LANES)),
                s2);
        s3 =
            addSquare(
                DoubleVector.fromArray(DOUBLES, a, x + 3 * DOUBLE_LANES)
                    .sub(DoubleVector.fromArray(DOUBLES, b, y + 3 * DOUBLE_LANES)),
                s3);
      }
      for (int end = size & -DOUBLE_LANES; i < end; i += DOUBLE_LANES) {
        s0 =
            addSquare(
                DoubleVector.fromArray(DOUBLES, a, aFrom + i)
                    .sub(DoubleVector.fromArray(DOUBLES, b, bFrom + i)),
                s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += ScalarReductions.squaredGap(a[aFrom + i], b[bFrom + i]);
    }
    return total;
  }

  @Override
  double blockL1Distance(float[] a, int aFrom, float[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= FLOAT_LANES) {
      FloatVector s0 = FloatVector.zero(FLOATS);
      FloatVector s1 = s0;
      FloatVector s2 = s0;
      FloatVector s3 = s0;
      for (int end = size & -(4 * FLOAT_LANES); i < end; i += 4 * FLOAT_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 = load(a, x).sub(load(b, y)).abs().add(s0);
        s1 = load(a, x + FLOAT_LANES).sub(load(b, y + FLOAT_LANES)).abs().add(s1);
        s2 = load(a, x + 2 * FLOAT_LANES).sub(load(b, y + 2 * FLOAT_LANES)).abs().add(s2);
        s3 = load(a, x + 3 * FLOAT_LANES).sub(load(b, y + 3 * FLOAT_LANES)).abs().add(s3);
      }
      for (int end = size & -FLOAT_LANES; i < end; i += FLOAT_LANES) {
        s0 = load(a, aFrom + i).sub(load(b, bFrom + i)).abs().add(s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += ScalarReductions.absoluteGap(a[aFrom + i], b[bFrom + i]);
    }
    return total;
  }

  @Override
  double blockL1Distance(double[] a, int aFrom, double[] b, int bFrom, int size) {
    double total = 0;
    int i = 0;
    if (size >= 2 * DOUBLE_LANES) {
      DoubleVector s0 = DoubleVector.zero(DOUBLES);
      DoubleVector s1 = s0;
      DoubleVector s2 = s0;
      DoubleVector s3 = s0;
      for (int end = size & -(4 * DOUBLE_LANES); i < end; i += 4 * DOUBLE_LANES) {
        int x = aFrom + i;
        int y = bFrom + i;
        s0 = load(a, x).sub(load(b, y)).abs().add(s0);
        s1 = load(a, x + DOUBLE_LANES).sub(load(b, y + DOUBLE_LANES)).abs().add(s1);
        s2 = load(a, x + 2 * DOUBLE_LANES).sub(load(b, y + 2 * DOUBLE_LANES)).abs().add(s2);
        s3 = load(a, x + 3 * DOUBLE_LANES).sub(load(b, y + 3 * DOUBLE_LANES)).abs().add(s3);
      }
      for (int end = size & -DOUBLE_LANES; i < end; i += DOUBLE_LANES) {
        s0 = load(a, aFrom + i).sub(load(b, bFrom + i)).abs().add(s0);
      }
      total = addLanes(s0.add(s1).add(s2.add(s3)));
    }
    for (; i < size; i++) {
      total += ScalarReductions.absoluteGap(a[aFrom + i], b[bFrom + i]);
    }
    return total;
  }

  private static FloatVector addSquare(FloatVector gap, FloatVector sum) {
    return multiplyAdd(gap, gap, sum);
  }

  private static DoubleVector addSquare(DoubleVector gap, DoubleVector sum) {
    return multiplyAdd(gap, gap, sum);
  }
}
