package io.arraylane.search;

/** The user's own conditions and ranking, applied to the pairs that a filter lets through. */
public interface PairCondition<T> {
  /** Whether the pair is to be scored at all. */
  boolean admits(T left, T right);

  /** Whether the pair counts, given its score. */
  boolean accepts(T left, T right, Double score);

  /** Whether {@link #admits} and {@link #accepts}, each, hold for every pair. */
  boolean admitsAll();

  boolean acceptsAll();

  /** What the pair is ranked by, as the goal's {@link Formula} describes it. */
  Double value(T left, T right, Double score);

  /** Ranks by the score, and lets every pair count, or none. */
  static <T> PairCondition<T> always(boolean passes) {
    return new PairCondition<>() {
      @Override
      public boolean admitsAll() {
        return passes;
      }

      @Override
      public boolean acceptsAll() {
        return passes;
      }

      @Override
      public boolean admits(T left, T right) {
        return passes;
      }

      @Override
      public boolean accepts(T left, T right, Double score) {
        return passes;
      }

      @Override
      public Double value(T left, T right, Double score) {
        return score;
      }
    };
  }
}
