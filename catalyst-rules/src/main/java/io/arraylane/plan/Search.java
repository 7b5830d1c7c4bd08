package io.arraylane.plan;

import io.arraylane.function.join.PairScore;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import java.io.Serializable;

/**
 * Which pairs a nearest-neighbour join keeps. Under a ranking that keeps ties, it may give more
 * pairs than those, so a window or an aggregate above must make the final choice.
 *
 * @param outer whether a left row without a match is kept, with NULL for the right columns and the
 *     score
 * @param recall the share of the true pairs that it must find, on average
 */
public record Search(PairScore score, Goal goal, boolean outer, double recall)
    implements Serializable {
  /** An exact search. */
  public Search(PairScore score, Goal goal, boolean outer) {
    this(score, goal, outer, 1);
  }

  public Ranking ranking() {
    return goal.ranking();
  }

  @Override
  public String toString() {
    return "%s(%s%s%s)"
        .formatted(
            score, ranking(), outer ? ", left outer" : "", recall < 1 ? ", recall " + recall : "");
  }
}
