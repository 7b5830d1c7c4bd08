package io.arraylane.search;

import java.io.Serializable;
import java.util.Locale;

/**
 * Which of its pairs each left row keeps. Values compare as in Spark: NaN is the largest, and the
 * two zeros are equal.
 *
 * @param k how many pairs, or {@link #ALL}
 */
public record Ranking(boolean largestFirst, Nulls nulls, int k, Ties ties) implements Serializable {
  public static final int ALL = 0;

  /** Spark's own limit for NEAREST BY. */
  public static final int MAX_K = 100_000;

  /** No value has this {@link #position}. */
  static final long NO_POSITION = Long.MIN_VALUE;

  /** What becomes of a pair whose value is NULL. */
  public enum Nulls {
    DROPPED,
    FIRST,
    LAST
  }

  /** What becomes of pairs of equal value. */
  public enum Ties {
    /** There are at most k pairs. */
    BROKEN,
    /** Those that tie with the k-th stay too, as under {@code rank()}. */
    KEPT,
    /** All pairs of the k best values stay, as under {@code dense_rank()}. */
    DENSE,
    /** Every pair is as good as another, so a row's search ends at its first. */
    TOTAL
  }

  public static Ranking best(int k, boolean largestFirst) {
    return new Ranking(largestFirst, Nulls.DROPPED, k, Ties.BROKEN);
  }

  /** Any one pair. The direction tells which side of the threshold passes. */
  public static Ranking any(boolean largestFirst) {
    return new Ranking(largestFirst, Nulls.DROPPED, 1, Ties.TOTAL);
  }

  public boolean isLimited() {
    return k != ALL;
  }

  /** Whether it matters which pairs are the best, and not only which pass the conditions. */
  public boolean ranks() {
    return isLimited() && ties != Ties.TOTAL;
  }

  /** Whether a row may keep more than k pairs. */
  public boolean keepsTies() {
    return ties == Ties.KEPT || ties == Ties.DENSE;
  }

  /** Smaller for a better value, equal for a tie, and never {@link Long#MIN_VALUE}. */
  public long position(Double value) {
    if (value == null) {
      return nulls == Nulls.FIRST ? -Long.MAX_VALUE : Long.MAX_VALUE;
    }
    long ascending = flipNegative(Double.doubleToLongBits(value + 0.0));
    return largestFirst ? -ascending : ascending;
  }

  /** The value that every number reaches. */
  public double worstScore() {
    return largestFirst ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }

  /** The number that a pair must reach to do as well as {@code position}. */
  public double numberAt(long position) {
    if (Math.abs(position) == Long.MAX_VALUE) {
      return position < 0 ? -worstScore() : worstScore();
    }
    double value = Double.longBitsToDouble(flipNegative(largestFirst ? -position : position));
    return Double.isNaN(value) ? Double.POSITIVE_INFINITY : value;
  }

  /** Makes a double's bits sort as it does, and back again. */
  private static long flipNegative(long bits) {
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  /** A Python client of Spark Connect reads the direction from these words. */
  @Override
  public String toString() {
    if (ties == Ties.TOTAL) {
      return "first match";
    }
    String count = k + (ties == Ties.DENSE ? " values" : keepsTies() ? " and ties" : "");
    return "%s, %s first, nulls %s"
        .formatted(
            isLimited() ? count : "all",
            largestFirst ? "largest" : "smallest",
            nulls.name().toLowerCase(Locale.ROOT));
  }
}
