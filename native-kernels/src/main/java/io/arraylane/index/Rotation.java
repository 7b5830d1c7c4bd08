package io.arraylane.index;

import java.io.Serializable;
import java.util.Random;

/**
 * A random rotation, after which all elements of a point vary about equally. It shuffles the
 * elements, flips signs and applies Walsh-Hadamard transforms, so it costs n log n and not n².
 *
 * <p>Stored indexes depend on every step, and on the sequence that {@link Random} specifies.
 */
final class Rotation implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int ROUNDS = 2;

  private final int size;
  private final int[][] sources = new int[ROUNDS][];
  private final float[][] signs = new float[ROUNDS][];

  Rotation(int size) {
    this.size = size;
    Random random = new Random(size);
    for (int round = 0; round < ROUNDS; round++) {
      sources[round] = new int[size];
      signs[round] = new float[size];
      for (int i = 0; i < size; i++) {
        int other = random.nextInt(i + 1);
        sources[round][i] = sources[round][other];
        sources[round][other] = i;
        signs[round][i] = random.nextBoolean() ? 1 : -1;
      }
    }
  }

  /** Rotates the first {@code size} elements in place. {@code spare} has room for as many. */
  void apply(float[] point, float[] spare) {
    int block = Integer.highestOneBit(size);
    for (int round = 0; round < ROUNDS; round++) {
      int[] source = sources[round];
      float[] sign = signs[round];
      for (int i = 0; i < size; i++) {
        spare[i] = point[source[i]] * sign[i];
      }
      // The transform needs a power of two. The rounds take one from opposite ends.
      hadamard(spare, round == 0 ? 0 : size - block, block);
      System.arraycopy(spare, 0, point, 0, size);
    }
  }

  private static void hadamard(float[] values, int from, int count) {
    int end = from + count;
    int step = 1;
    // Two levels in one pass halve the loads and stores.
    for (; 4 * step <= count; step *= 4) {
      for (int start = from; start < end; start += 4 * step) {
        for (int i = start; i < start + step; i++) {
          float a = values[i] + values[i + step];
          float b = values[i] - values[i + step];
          float c = values[i + 2 * step] + values[i + 3 * step];
          float d = values[i + 2 * step] - values[i + 3 * step];
          values[i] = a + c;
          values[i + step] = b + d;
          values[i + 2 * step] = a - c;
          values[i + 3 * step] = b - d;
        }
      }
    }
    for (int i = from; step < count && i < from + step; i++) {
      float a = values[i];
      values[i] = a + values[i + step];
      values[i + step] = a - values[i + step];
    }
    float scale = (float) (1 / Math.sqrt(count));
    for (int i = from; i < end; i++) {
      values[i] *= scale;
    }
  }
}
