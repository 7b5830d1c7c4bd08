package io.arraylane.search;

import java.util.Comparator;
import java.util.PriorityQueue;

/** Follows the k-th best of a stream of scores, to tell which may still end among the best k. */
public final class Cutoff {
  private final Ranking ranking;
  private final PriorityQueue<Long> best = new PriorityQueue<>(Comparator.reverseOrder());
  // The worst position that is still admitted.
  private long limit = Long.MAX_VALUE;

  public Cutoff(Ranking ranking) {
    this.ranking = ranking;
  }

  /** Takes the next score's {@link Ranking#position}. */
  public boolean admit(long position) {
    if (position > limit) {
      return false;
    }
    best.add(position);
    if (best.size() > ranking.k()) {
      best.remove();
    }
    if (best.size() == ranking.k()) {
      limit = ranking.keepsTies() ? best.element() : best.element() - 1;
    }
    return true;
  }
}
