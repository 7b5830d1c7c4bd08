package io.arraylane.search;

/**
 * The exact half of a search, for the rows of one block. It tells a filter what each row still
 * needs, and it scores the pairs that pass, tests the user's conditions, and fills the {@link
 * TopK}.
 *
 * <p>In each method, {@code row} is in that block, and {@code other} in the one that it is being
 * paired with. Either may stand for its {@link Copies}.
 */
final class Refiner<T> implements Candidates.Receiver {
  /** The cutoff of a row that wants no more pairs. Nothing reaches it. */
  static final float NEVER = Float.NaN;

  private final PairScorer scorer;
  private final Goal goal;
  private final Ranking ranking;
  private final PairCondition<T> condition;
  private final SearchStats stats;
  private final Side<T> own;
  private final TopK<T> topK;
  private final boolean dropsNulls;
  private final boolean isBareScore;
  private final boolean defers;

  // Null if the metric has none. The methods that deal in closeness are then not called.
  private final ScoreBound bound;

  // Null until a pair is deferred.
  private Candidates candidates;
  private Side<T> others;

  // Only so that the compiler keeps the loads that fetch an embedding.
  @SuppressWarnings("unused")
  private int fetched;

  Refiner(
      PairScorer scorer,
      Goal goal,
      PairCondition<T> condition,
      SearchStats stats,
      ScoreBound bound,
      Side<T> own,
      TopK<T> topK) {
    this.scorer = scorer;
    this.goal = goal;
    this.condition = condition;
    this.stats = stats;
    this.bound = bound;
    this.own = own;
    this.topK = topK;
    ranking = goal.ranking();
    dropsNulls = ranking.nulls() == Ranking.Nulls.DROPPED;
    isBareScore = goal.formula().steps().isEmpty();
    defers = goal.allowsDeferring() && condition.acceptsAll() && !topK.isDistinct();
  }

  Side<T> own() {
    return own;
  }

  Side<T> others() {
    return others;
  }

  /** The pairs with the last block must have been flushed. */
  void pairWith(Side<T> side) {
    others = side;
  }

  /** Whether the row wants no more pairs. */
  boolean isSatisfied(int row) {
    if (ranking.ties() != Ranking.Ties.TOTAL) {
      return false;
    }
    int[] copies = own.copies.of(row);
    for (int at = 0; copies != null && at < copies.length; at++) {
      if (!topK.cutoffs().isSatisfied(copies[at])) {
        return false;
      }
    }
    return topK.cutoffs().isSatisfied(row);
  }

  /** The score that a pair must reach to matter to the row, or NaN if any may. */
  double neededScore(int row) {
    boolean largestFirst = ranking.largestFirst();
    double value = topK.cutoffs().toReach(row);
    int[] copies = own.copies.of(row);
    for (int at = 0; copies != null && at < copies.length; at++) {
      double each = topK.cutoffs().toReach(copies[at]);
      value = largestFirst ? Math.min(value, each) : Math.max(value, each);
    }
    value = largestFirst ? Math.max(value, goal.threshold()) : Math.min(value, goal.threshold());
    if (isBareScore) {
      return value;
    }
    return goal.formula()
        .neededScore(value, largestFirst, own.rows.terms(row), others.lowTerms, others.highTerms);
  }

  /** The closeness that a pair must reach to matter to the row, or {@link #NEVER}. */
  float cutoff(int row) {
    if (isSatisfied(row)) {
      return NEVER;
    }
    float cutoff = bound.closenessToReach(neededScore(row));
    return candidates == null || own.copies.of(row) != null
        ? cutoff
        : Math.max(cutoff, candidates.cutoff(row));
  }

  boolean admits(int row, int other) {
    return !own.meetsElsewhere(row, others, other)
        && (condition.admitsAll()
            || condition.admits(own.rows.payload(row), others.rows.payload(other)));
  }

  /** Scores a pair at once. True if that may have changed what the row needs. */
  boolean offer(int row, int other) {
    return offer(row, other, Float.NEGATIVE_INFINITY);
  }

  /**
   * Takes a pair whose closeness lies between two bounds, and may score it later. If the lower one
   * is not finite, the pair is scored at once.
   *
   * @param cutoff the row's {@link #cutoff}
   * @return the row's new cutoff
   */
  float offer(int row, int other, float lower, float upper, float cutoff) {
    if (!defers || !Float.isFinite(lower) || hasCopies(row, other)) {
      return offer(row, other, cutoff) ? cutoff(row) : cutoff;
    } else if (!admits(row, other)) {
      return cutoff;
    }
    if (candidates == null) {
      candidates = new Candidates(own.rows.count(), ranking.k());
    }
    if (!candidates.add(row, other, lower, upper)) {
      candidates.drain(row, this);
      return cutoff(row);
    }
    float least = candidates.cutoff(row);
    return least > cutoff ? least : cutoff;
  }

  /** Scores the pairs that were deferred. It is due before the other block changes. */
  void flush() {
    if (candidates != null) {
      candidates.drainAll(this);
    }
  }

  @Override
  public void prefetch(int other) {
    fetched += others.embeddings().prefetch(other);
  }

  @Override
  public boolean receive(int row, int other, float upper) {
    float cutoff = bound.closenessToReach(topK.cutoffs().toReach(row));
    if (upper < cutoff) {
      return false;
    }
    offerAdmitted(row, other, cutoff);
    return true;
  }

  private boolean hasCopies(int row, int other) {
    return own.copies.of(row) != null || others.copies.of(other) != null;
  }

  private boolean offer(int row, int other, float cutoff) {
    if (hasCopies(row, other)) {
      return offerCopies(row, other);
    }
    return !topK.cutoffs().isSatisfied(row)
        && admits(row, other)
        && offerAdmitted(row, other, cutoff);
  }

  private boolean offerAdmitted(int row, int other, float cutoff) {
    Double score = score(row, other);
    long position = position(row, other, score);
    if (position != Ranking.NO_POSITION && keep(row, other, score, position)) {
      return true;
    }
    if (score != null
        && cutoff > Float.NEGATIVE_INFINITY
        && bound.closenessToReach(score) < cutoff) {
      stats.falsePositives++;
    }
    return false;
  }

  /**
   * All these pairs have one score, and those that count have one position. The other's copies come
   * in the order of their ids, so once one of them loses the tie, the rest would too.
   */
  private boolean offerCopies(int row, int other) {
    int[] rows = own.copies.of(row) == null ? new int[] {row} : own.copies.of(row);
    int[] equals = others.copies.of(other) == null ? new int[] {other} : others.copies.of(other);
    // A pair that is not admitted must not raise an error. If none can arise, score it at once:
    // then a row that has better matches need not ask the condition about any copy.
    boolean isScored = hasUsualSize(own, row) && hasUsualSize(others, other);
    Double score = isScored ? score(row, other) : null;
    if (isScored && isHopeless(score)) {
      return false;
    }
    long known = isScored && isBareScore ? ranking.position(score) : Ranking.NO_POSITION;
    boolean isKept = false;
    for (int each : rows) {
      for (int at = 0; at < equals.length && mayKeep(each, equals[at], known); at++) {
        if (!admits(each, equals[at])) {
          continue;
        } else if (!isScored) {
          isScored = true;
          score = score(row, other);
          if (isHopeless(score)) {
            return false;
          }
        }
        long position = position(each, equals[at], score);
        if (position != Ranking.NO_POSITION) {
          known = position;
          isKept |= keep(each, equals[at], score, position);
        }
      }
    }
    return isKept;
  }

  private boolean hasUsualSize(Side<T> side, int row) {
    return bound != null && side.embeddings().hasSize(row, bound.size());
  }

  private boolean mayKeep(int row, int other, long position) {
    return ranking.ranks()
        ? position == Ranking.NO_POSITION
            || !topK.cutoffs().isBeaten(row, position, others.rows.id(other))
        : !topK.cutoffs().isSatisfied(row);
  }

  /** Whether no pair with this score can count, whatever its rows are. */
  private boolean isHopeless(Double score) {
    return score == null
        ? dropsNulls
        : isBareScore
            && (ranking.largestFirst() ? score < goal.threshold() : score > goal.threshold());
  }

  /** Where an admitted pair ranks, or {@link Ranking#NO_POSITION} if it does not count. */
  private long position(int row, int other, Double score) {
    T left = own.rows.payload(row);
    T right = others.rows.payload(other);
    if ((score == null && dropsNulls) || !condition.accepts(left, right, score)) {
      return Ranking.NO_POSITION;
    } else if (!ranking.ranks()) {
      return 0;
    }
    Double value = condition.value(left, right, score);
    return value == null && dropsNulls ? Ranking.NO_POSITION : ranking.position(value);
  }

  private boolean keep(int row, int other, Double score, long position) {
    return topK.offer(row, others.rows.payload(other), others.rows.id(other), score, position);
  }

  private Double score(int row, int other) {
    EmbeddingBlock lefts = own.embeddings();
    EmbeddingBlock rights = others.embeddings();
    if (lefts.isNull(row) || rights.isNull(other)) {
      return null;
    }
    lefts.raiseIfFailed(row);
    rights.raiseIfFailed(other);
    stats.exactPairs++;
    return scorer.score(lefts, row, rights, other);
  }
}
