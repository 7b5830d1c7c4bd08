package io.arraylane.search;

/**
 * Pairs a few left rows at a time with a batch of right rows that stays in the processor's cache.
 * It discards the pairs that are sure not to count, and offers the rest to the {@link Refiner}s.
 */
interface PairFilter<T> {
  /** The room for a batch, which must fit the second-level cache. */
  int BATCH_BYTES = 320 << 10;

  int MAX_BATCH_ROWS = 1024;

  /** How many left rows it takes at a time. */
  int leftRows();

  /** How many right rows the next batch should have at most. */
  int batchRows();

  /** Takes a batch: the first {@code count} of these right rows. */
  void load(Directions<T> directions, int[] rights, int count);

  /**
   * Pairs each row {@code lefts[r]} with the batch from place {@code firsts[r]} on. They ascend.
   */
  void filter(int[] lefts, int[] firsts, int count);
}
