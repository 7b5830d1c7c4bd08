package io.arraylane.kernel;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Counts bits, a word at a time. The JIT makes each count one instruction. */
public final class Bits {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bits() {}

  public static int words(int bytes) {
    return (bytes + Long.BYTES - 1) / Long.BYTES;
  }

  /** A word of so many bytes, with zeros beyond their end. */
  public static long word(byte[] bytes, int from, int size, int index) {
    int at = index * Long.BYTES;
    if (size - at >= Long.BYTES) {
      return (long) WORDS.get(bytes, from + at);
    }
    long word = 0;
    for (int i = size - 1; i >= at; i--) {
      word = word << Byte.SIZE | (bytes[from + i] & 0xFF);
    }
    return word;
  }

  public static long ones(byte[] a, int from, int size) {
    long ones = 0;
    for (int i = 0; i < words(size); i++) {
      ones += Long.bitCount(word(a, from, size, i));
    }
    return ones;
  }

  public static long differing(byte[] a, int aFrom, byte[] b, int bFrom, int size) {
    long differing = 0;
    for (int i = 0; i < words(size); i++) {
      differing += Long.bitCount(word(a, aFrom, size, i) ^ word(b, bFrom, size, i));
    }
    return differing;
  }

  /**
   * Sets {@code counts[j]} to the bits in which {@code one} differs from string j, whose word w is
   * {@code others[w][j]}. The number of words is even.
   */
  public static void differing(long[] one, long[][] others, int from, int to, int[] counts) {
    Arrays.fill(counts, from, to, 0);
    // Two words to a pass, since the counts' loads and stores would otherwise take the time.
    for (int w = 0; w < one.length; w += 2) {
      long x = one[w];
      long y = one[w + 1];
      long[] xs = others[w];
      long[] ys = others[w + 1];
      for (int j = from; j < to; j++) {
        counts[j] += Long.bitCount(x ^ xs[j]) + Long.bitCount(y ^ ys[j]);
      }
    }
  }
}
