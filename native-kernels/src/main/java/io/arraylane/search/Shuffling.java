package io.arraylane.search;

import java.util.SplittableRandom;

/** Chance that depends only on a row's number, so that a retried task decides alike. */
public final class Shuffling {
  private Shuffling() {}

  /** Bits that look random, and differ for each number. */
  public static long mix(long number) {
    return new SplittableRandom(number).nextLong();
  }

  /** One of {@code parts}, evenly. */
  public static int part(long number, int parts) {
    return Math.floorMod(mix(number), parts);
  }

  /** From 0 to 1, evenly, and all but independent of {@link #part}. */
  public static double fraction(long number) {
    return (double) (mix(number) >>> 11) * 0x1p-53;
  }
}
