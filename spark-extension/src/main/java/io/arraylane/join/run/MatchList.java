package io.arraylane.join.run;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Matches of one left row. A search gives those that it found, and after a merge they are the row's
 * best, in order. A row may have several lists: one for each value of {@code per}, and any number
 * under a threshold. An empty list says that the row has no match.
 *
 * @param left the left payload, or null if it is wide and the merge is yet to fetch it
 * @param per the value of the right columns for which these are the best, or null
 * @param canMatch false if the row's embedding or key is NULL
 */
public record MatchList(
    long leftId, UnsafeRow left, UnsafeRow per, boolean canMatch, List<Match> matches) {
  MatchList withLeft(UnsafeRow other) {
    return new MatchList(leftId, other, per, canMatch, matches);
  }

  /**
   * One right row. The lesser position is the better, and the lesser id wins a tie.
   *
   * @param score null for NULL
   * @param position the pair's value as {@link Ranking#position} orders it
   * @param right the right payload, or null if it is not needed or is fetched later
   */
  public record Match(
      long rightId, Double score, long position, UnsafeRow distinctValue, UnsafeRow right)
      implements Comparable<Match> {
    @Override
    public int compareTo(Match other) {
      return position == other.position
          ? Long.compare(rightId, other.rightId)
          : Long.compare(position, other.position);
    }
  }
}
