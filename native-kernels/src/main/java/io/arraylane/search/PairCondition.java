package io.arraylane.search;

/** Has the last word on the pairs that the tiles let through, by the user's own expressions. */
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

  /** Ranks by the score, and gives every pair the same verdict. */
  static <T> PairCondition<T> always(boolean verdict) {
    return new PairCondition<>() {
      @Override
      public boolean admitsAll() {
        return verdict;
      }

      @Override
      public boolean acceptsAll() {
        return verdict;
      }

      @Override
      public boolean admits(T left, T right) {
        return verdict;
      }

      @Override
      public boolean accepts(T left, T right, Double score) {
        return verdict;
      }

      @Override
      public Double value(T left, T right, Double score) {
        return score;
      }
    };
  }
}
