package io.arraylane.plan;

import io.arraylane.function.PairScore;
import io.arraylane.search.Ranking;
import java.io.Serializable;

/**
 * Which pairs a nearest-neighbour join keeps.
 *
 * @param bound no pair is accepted whose score ranks below this
 * @param outer whether a left row without a match is kept, beside NULLs
 */
public record Search(PairScore score, Ranking ranking, double bound, boolean outer)
    implements Serializable {
  public static Search best(PairScore score, Ranking ranking, boolean outer) {
    return new Search(score, ranking, ranking.worstScore(), outer);
  }

  @Override
  public String toString() {
    return "%s(%s%s)".formatted(score, ranking, outer ? ", left outer" : "");
  }
}
