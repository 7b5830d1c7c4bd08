package io.arraylane.plan;

import java.io.Serializable;
import java.util.Locale;

/**
 * When two rows are duplicates, and what is wanted of them.
 *
 * @param isSimilarity whether the threshold is a least cosine, and not a greatest distance
 * @param recall the share of the matching pairs to find
 */
public record DuplicateRule(Result result, boolean isSimilarity, double threshold, double recall)
    implements Serializable {
  /** The rows of the result, and the partner that each has. */
  public enum Result {
    /** The rows that are kept, with no partner. */
    KEPT,
    /** The rows that are removed, each with the nearest earlier row that is kept. */
    REMOVED,
    /** All rows, each with the earliest row of its connected component. */
    GROUPED
  }

  /** The SQL function that scores a pair. */
  public String function() {
    return isSimilarity ? "array_cosine_similarity" : "array_distance";
  }

  /** The SQL operator that holds between a score and a worse or equal one. */
  public String atLeastAsNear() {
    return isSimilarity ? ">=" : "<=";
  }

  @Override
  public String toString() {
    return "%s, %s %s %s%s"
        .formatted(
            result.name().toLowerCase(Locale.ROOT),
            function(),
            atLeastAsNear(),
            threshold,
            recall < 1 ? ", recall " + recall : "");
  }
}
