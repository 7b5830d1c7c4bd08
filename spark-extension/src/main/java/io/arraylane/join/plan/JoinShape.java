package io.arraylane.join.plan;

import io.arraylane.search.Ranking;

/**
 * What the planner needs to know about the search.
 *
 * @param elementBytes 4 or 8, for a score in FLOAT or DOUBLE
 * @param isSelf whether both sides are the same rows, so that one score serves a pair both ways
 * @param hasPer whether a left row has a top k for each value of some right columns
 * @param showsRight whether the output has a column of the right side
 */
public record JoinShape(
    Ranking ranking,
    int elementBytes,
    boolean isOuter,
    boolean isSelf,
    boolean isKeyed,
    boolean hasPer,
    boolean showsRight) {

  /** Whether a left row's matches, or its lack of any, can be judged only when all are known. */
  public boolean needsAllMatchesOfARow() {
    return ranking.isLimited() || isOuter;
  }

  /**
   * Whether a merge must follow the search, given whether several tasks search for one left row.
   */
  public boolean needsMerge(boolean splitsRows) {
    return hasPer || (splitsRows && needsAllMatchesOfARow());
  }
}
