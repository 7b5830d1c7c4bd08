package io.arraylane.search;

/** The exact half of a search: what a row still needs, and whether a pair gives it that. */
final class Verdicts<T> {
  private final PairScorer scorer;
  private final Goal goal;
  private final Ranking ranking;
  private final PairCondition<T> condition;
  private final SearchStats stats;

  Verdicts(PairScorer scorer, Goal goal, PairCondition<T> condition, SearchStats stats) {
    this.scorer = scorer;
    this.goal = goal;
    this.condition = condition;
    this.stats = stats;
    ranking = goal.ranking();
  }

  /** Whether any pair that is admitted, and has a bound, counts at its bare score. */
  boolean allowDeferring() {
    return goal.allowsDeferring() && condition.acceptsAll();
  }

  int k() {
    return ranking.k();
  }

  boolean admits(SearchRows<T> rows, int row, SearchRows<T> others, int other) {
    return condition.admitsAll() || condition.admits(rows.payload(row), others.payload(other));
  }

  /** Whether the row is in no pair that counts. */
  boolean isDropped(SearchRows<T> rows, int row) {
    return ranking.nulls() == Ranking.Nulls.DROPPED && rows.embeddings().isNull(row);
  }

  /** The score that a row of the strip must reach to matter to this one. NaN if any may. */
  double neededScore(TopK<T> own, int row, Strip strip) {
    double cutoff = own.cutoffs().toReach(row);
    double value =
        ranking.largestFirst() ? Math.max(cutoff, goal.bound()) : Math.min(cutoff, goal.bound());
    if (goal.formula().steps().isEmpty()) {
      return value;
    }
    return goal.formula()
        .neededScore(
            value, ranking.largestFirst(), own.rows().terms(row), strip.lowTerms, strip.highTerms);
  }

  /** Scores a pair, with {@code row} as its left row. True if the shortlist took it. */
  boolean offer(TopK<T> own, int row, SearchRows<T> others, int other) {
    return !own.cutoffs().isSatisfied(row)
        && admits(own.rows(), row, others, other)
        && offerAdmitted(own, row, others, other);
  }

  boolean offerAdmitted(TopK<T> own, int row, SearchRows<T> others, int other) {
    T left = own.rows().payload(row);
    T right = others.payload(other);
    Double score = score(own.rows().embeddings(), row, others.embeddings(), other);
    boolean dropsNulls = ranking.nulls() == Ranking.Nulls.DROPPED;
    if ((score == null && dropsNulls) || !condition.accepts(left, right, score)) {
      return false;
    }
    if (!ranking.ranks()) {
      return own.offer(row, right, others.id(other), score, 0);
    }
    Double value = condition.value(left, right, score);
    return (value != null || !dropsNulls)
        && own.offer(row, right, others.id(other), score, ranking.position(value));
  }

  /** Whether a pair of a mutual search is a row with itself, and so has no mirror image. */
  @SuppressWarnings("ReferenceEquality")
  static boolean isOneRow(TopK<?> lefts, int left, TopK<?> mirror, int right) {
    return mirror == lefts && left == right;
  }

  /** One way only if {@code mirror} is null. */
  void offerBothWays(TopK<T> lefts, int left, SearchRows<T> rights, TopK<T> mirror, int right) {
    offer(lefts, left, rights, right);
    if (mirror != null && !isOneRow(lefts, left, mirror, right)) {
      offer(mirror, right, lefts.rows(), left);
    }
  }

  private Double score(EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right) {
    if (lefts.isNull(left) || rights.isNull(right)) {
      return null;
    }
    lefts.raiseIfFailed(left);
    rights.raiseIfFailed(right);
    stats.exactPairs++;
    return scorer.score(lefts, left, rights, right);
  }
}
