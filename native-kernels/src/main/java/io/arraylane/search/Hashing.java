package io.arraylane.search;

import java.util.SplittableRandom;

/** Chance that depends only on a row's id, so that a retried task decides alike. */
public final class Hashing {
  private Hashing() {}

  /** Bits that look random, and differ for each id. */
  public static long mix(long id) {
    return new SplittableRandom(id).nextLong();
  }

  /** One of {@code parts}, evenly. */
  public static int part(long id, int parts) {
    return Math.floorMod(mix(id), parts);
  }

  /** From 0 to 1, evenly, and all but independent of {@link #part}. */
  public static double fraction(long id) {
    return (double) (mix(id) >>> 11) * 0x1p-53;
  }
}
