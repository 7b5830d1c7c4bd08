package io.arraylane.search;

/**
 * Meets a few left rows with a strip of right rows, and discards the pairs that cannot matter. The
 * rest go to the {@link Verdicts}.
 */
interface Sieve<T> {
  /**
   * Starts on the strip, which has been loaded from {@code source}.
   *
   * @param sourceSeeks null, unless the search is mutual
   */
  void start(SearchRows<T> source, TopK<T> sourceSeeks);

  /** Left row {@code rows[r]} meets the strip's rows from {@code firsts[r]} on. */
  void sift(int[] rows, int[] firsts, int count);

  /** Scores any pairs that were put off. Due before the right rows change. */
  default void settle() {}
}
