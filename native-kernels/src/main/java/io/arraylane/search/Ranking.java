package io.arraylane.search;

import java.io.Serializable;
import java.util.Locale;

/**
 * Which of its pairs each left row keeps. Scores compare as in Spark: NaN is the largest, and the
 * two zeros are equal.
 *
 * @param k how many pairs, or {@link #ALL}
 * @param keepsTies whether pairs that tie with the last of the k are kept too
 */
public record Ranking(boolean largestFirst, Nulls nulls, int k, boolean keepsTies)
    implements Serializable {
  public static final int ALL = 0;

  /** Spark's own limit for NEAREST BY. */
  public static final int MAX_K = 100_000;

  /** What becomes of a pair whose score is NULL. */
  public enum Nulls {
    DROPPED,
    FIRST,
    LAST
  }

  public static Ranking best(int k, boolean largestFirst) {
    return new Ranking(largestFirst, Nulls.DROPPED, k, false);
  }

  public boolean isLimited() {
    return k != ALL;
  }

  /** Smaller for a better score, equal for a tie, and never {@link Long#MIN_VALUE}. */
  public long position(Double score) {
    if (score == null) {
      return nulls == Nulls.FIRST ? -Long.MAX_VALUE : Long.MAX_VALUE;
    }
    long bits = Double.doubleToLongBits(score + 0.0);
    long ascending = bits ^ ((bits >> 63) & Long.MAX_VALUE);
    return largestFirst ? -ascending : ascending;
  }

  /** The score that every number reaches. */
  public double worstScore() {
    return largestFirst ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }

  /** What a pair of finite vectors must score to do as well as {@code score}. */
  double asNumber(Double score) {
    if (score == null) {
      return nulls == Nulls.FIRST ? -worstScore() : worstScore();
    }
    return score.isNaN() ? Double.POSITIVE_INFINITY : score;
  }

  @Override
  public String toString() {
    String count = isLimited() ? k + (keepsTies ? " and ties" : "") : "all";
    return "%s, %s first, nulls %s"
        .formatted(
            count, largestFirst ? "largest" : "smallest", nulls.name().toLowerCase(Locale.ROOT));
  }
}
