package io.arraylane.search;

import java.io.Serializable;

/**
 * Which pairs a search is for. Each pair has a value, which {@code formula} derives from its score.
 *
 * @param threshold the caller's conditions accept no pair whose value ranks below this
 */
public record Goal(Ranking ranking, Formula formula, double threshold) implements Serializable {
  public static Goal best(Ranking ranking, Formula formula) {
    return new Goal(ranking, formula, ranking.worstScore());
  }

  /** Whether pairs are ranked by their bare scores, so that bounds on those can beat a pair. */
  public boolean allowsDeferring() {
    return ranking.ranks()
        && ranking.ties() != Ranking.Ties.DENSE
        && ranking.k() <= Candidates.MAX_K
        && formula.steps().isEmpty();
  }

  /**
   * The worst score with which a pair can pass. Not finite if there is none, or it depends on the
   * rows.
   */
  public double worstScore() {
    double[] noTerms = {};
    return formula.hasTerms()
        ? Double.NaN
        : formula.neededScore(threshold, ranking.largestFirst(), noTerms, noTerms, noTerms);
  }

  /** Whether larger scores are the better ones. */
  public boolean wantsLargeScores() {
    return ranking.largestFirst() == formula.rises();
  }
}
