package io.arraylane.search;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Cutoffs where each right row has a value, such as its document, and only the best pair of each
 * value counts. A row's cutoff is then the best pair of its k-th best value.
 */
final class DistinctCutoffs extends Cutoffs {
  private record Pair(long position, long id) implements Comparable<Pair> {
    @Override
    public int compareTo(Pair other) {
      return position == other.position
          ? Long.compare(id, other.id)
          : Long.compare(position, other.position);
    }
  }

  /** One row's best pair of each value, in both directions. */
  private record Best(TreeMap<Pair, Object> values, Map<Object, Pair> pairs) {}

  private final Ranking ranking;
  private final int k;
  private final List<Best> best;

  DistinctCutoffs(Ranking ranking, int rows) {
    super(ranking, 0);
    this.ranking = ranking;
    // Under dense_rank, two values may improve to one score and so let a dropped pair back in.
    k =
        ranking.isLimited() && ranking.ties() != Ranking.Ties.DENSE
            ? ranking.k()
            : Integer.MAX_VALUE;
    best = new ArrayList<>(Collections.nCopies(rows, null));
  }

  boolean admit(int row, long position, long id, Object value) {
    if (best.get(row) == null) {
      best.set(row, new Best(new TreeMap<>(), new HashMap<>()));
    }
    Best own = best.get(row);
    Pair pair = new Pair(position, id);
    Pair same = own.pairs().get(value);
    if (same != null && same.compareTo(pair) < 0) {
      return false;
    }
    Pair beaten = same != null ? same : isFull(row) ? own.values().lastKey() : null;
    if (beaten != null && beaten.compareTo(pair) < 0) {
      return ranking.keepsTies() && position == beaten.position();
    } else if (beaten != null) {
      own.pairs().remove(own.values().remove(beaten));
    }
    own.values().put(pair, value);
    own.pairs().put(value, pair);
    return true;
  }

  @Override
  public boolean admit(int row, long position, long id) {
    throw new UnsupportedOperationException("A pair needs its value here");
  }

  @Override
  public boolean holds(int row, long position, long id) {
    TreeMap<Pair, Object> values = best.get(row).values();
    return values.containsKey(new Pair(position, id))
        || (ranking.keepsTies() && isFull(row) && position == values.lastKey().position());
  }

  @Override
  boolean isBeaten(int row, long position, long id) {
    return isFull(row) && best.get(row).values().lastKey().compareTo(new Pair(position, id)) < 0;
  }

  @Override
  boolean isSatisfied(int row) {
    return ranking.ties() == Ranking.Ties.TOTAL && isFull(row);
  }

  @Override
  double toReach(int row) {
    return ranking.numberAt(
        isFull(row) ? best.get(row).values().lastKey().position() : Long.MAX_VALUE);
  }

  @Override
  public boolean isFull(int row) {
    return best.get(row) != null && best.get(row).values().size() == k;
  }
}
