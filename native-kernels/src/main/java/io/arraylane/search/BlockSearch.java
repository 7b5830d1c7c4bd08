package io.arraylane.search;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * An exact search for one block of left rows, among right rows that arrive a block at a time. The
 * tiles only discard pairs; the scorer scores and ranks the rest. The caller drives it in small
 * steps, and so decides when to stop and when to take matches away.
 *
 * @param <T> what the caller keeps of a right row
 */
public final class BlockSearch<T> {
  /** What the caller knows of the rows behind the vectors. */
  public interface Rows<T> {
    /** Whether the pair is to be scored at all. */
    boolean admits(int left, int right);

    /** Whether the pair counts, given its score. */
    boolean accepts(int left, int right, Double score);

    /** What a match holds of a row of the current right block. Not null. */
    T keep(int right);
  }

  private final PairScorer scorer;
  private final Ranking ranking;
  private final EmbeddingBlock lefts;
  private final Rows<T> rows;
  private final PairSieve sieve;
  private final PairSieve.Receiver receiver = this::consider;
  private final List<BestMatches<T>> best = new ArrayList<>();

  private List<Match<T>> unranked = new ArrayList<>();
  private EmbeddingBlock rights;
  private int nextPanel;
  private long surplus;
  private long pairs;
  private long exactPairs;

  /**
   * @param bound {@code rows} accepts no score that ranks below this
   */
  public BlockSearch(
      Measure measure, Ranking ranking, double bound, EmbeddingBlock lefts, Rows<T> rows) {
    this.scorer = measure.scorer();
    this.ranking = ranking;
    this.lefts = lefts;
    this.rows = rows;
    sieve = new PairSieve(measure, ranking, lefts);
    nextPanel = sieve.panelCount();
    for (int left = 0; left < lefts.count(); left++) {
      sieve.raiseBar(left, ranking.asNumber(bound));
      if (ranking.isLimited()) {
        best.add(new BestMatches<>(ranking));
      }
    }
  }

  /** How many right rows to {@link #load} at a time, for them to take about {@code bytes}. */
  public int rightRowsIn(int bytes) {
    return sieve.rightRowsIn(bytes);
  }

  /** Starts on the next right block, which must not change until its last step. */
  public void load(EmbeddingBlock block) {
    rights = block;
    sieve.load(block);
    nextPanel = 0;
  }

  /** Meets a few left rows with the right block. False if none were left. */
  public boolean step() {
    if (nextPanel == sieve.panelCount()) {
      return false;
    }
    pairs += (long) sieve.leftCount(nextPanel) * rights.count();
    sieve.sift(nextPanel++, receiver);
    return true;
  }

  private void consider(int left, int right) {
    if (!rows.admits(left, right)) {
      return;
    }
    Double score = null;
    if (!lefts.isNull(left) && !rights.isNull(right)) {
      exactPairs++;
      score = scorer.score(lefts, left, rights, right);
    }
    long position = ranking.position(score);
    BestMatches<T> rivals = ranking.isLimited() ? best.get(left) : null;
    if ((score == null && ranking.nulls() == Ranking.Nulls.DROPPED)
        || (rivals != null && !rivals.wants(position))
        || !rows.accepts(left, right, score)) {
      return;
    }
    Match<T> match = new Match<>(left, rows.keep(right), score, position);
    if (rivals == null) {
      unranked.add(match);
      surplus++;
      return;
    }
    surplus -= rivals.tieCount();
    rivals.add(match);
    surplus += rivals.tieCount();
    if (rivals.last() != null) {
      sieve.raiseBar(left, ranking.asNumber(rivals.last().score()));
    }
  }

  /** How many matches it holds beyond k for each left row. */
  public long surplus() {
    return surplus;
  }

  /**
   * Hands over the matches found since the last call; take them all before the next step. Ranked
   * matches come by left row, best first. Those taken early may be beaten by later ones.
   */
  public Iterator<Match<T>> takeMatches(boolean searchGoesOn) {
    surplus = 0;
    if (ranking.isLimited()) {
      return best.stream().flatMap(each -> each.handOver(searchGoesOn).stream()).iterator();
    }
    List<Match<T>> taken = unranked;
    unranked = new ArrayList<>();
    return taken.iterator();
  }

  /** How many pairs it has met. */
  public long pairs() {
    return pairs;
  }

  /** How many of them went to the scorer. */
  public long exactPairs() {
    return exactPairs;
  }
}
