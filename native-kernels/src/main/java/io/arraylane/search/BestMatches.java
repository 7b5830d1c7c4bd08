package io.arraylane.search;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** The k best matches of one left row so far, in a heap whose root is the worst of them. */
final class BestMatches<T> {
  private static final Comparator<Match<?>> WORST_FIRST =
      (a, b) -> Long.compare(b.position(), a.position());

  private final Ranking ranking;
  private final PriorityQueue<Match<T>> heap = new PriorityQueue<>(WORST_FIRST);
  private final List<Match<T>> ties = new ArrayList<>();

  BestMatches(Ranking ranking) {
    this.ranking = ranking;
  }

  /** The k-th best, or null while there are fewer. */
  Match<T> last() {
    return heap.size() < ranking.k() ? null : heap.peek();
  }

  int tieCount() {
    return ties.size();
  }

  boolean wants(long position) {
    Match<T> last = last();
    return last == null
        || position < last.position()
        || (position == last.position() && ranking.keepsTies());
  }

  /** Takes a match that it {@link #wants}. */
  void add(Match<T> match) {
    heap.add(match);
    if (heap.size() > ranking.k()) {
      Match<T> evicted = heap.remove();
      if (ranking.keepsTies() && evicted.position() == heap.element().position()) {
        ties.add(evicted);
      } else {
        ties.clear();
      }
    }
  }

  /**
   * The matches not yet handed over, best first. If the search goes on, their scores stay behind,
   * so that later pairs must still beat them.
   */
  List<Match<T>> handOver(boolean searchGoesOn) {
    List<Match<T>> matches = new ArrayList<>(heap);
    heap.clear();
    matches.sort(WORST_FIRST.reversed());
    if (searchGoesOn) {
      matches.forEach(
          kept -> heap.add(new Match<>(kept.left(), null, kept.score(), kept.position())));
    }
    matches.addAll(ties);
    ties.clear();
    matches.removeIf(match -> match.right() == null);
    return matches;
  }
}
