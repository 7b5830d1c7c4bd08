package io.arraylane.search;

import java.util.stream.IntStream;

/**
 * Rows of two blocks that are all to be paired with each other, such as those of one key.
 *
 * @param cell in an approximate search, the cell that all these rows lie in
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record PairGroup(int[] lefts, int[] rights, int cell) {
  public PairGroup(int[] lefts, int[] rights) {
    this(lefts, rights, 0);
  }

  public double pairs() {
    return (double) lefts.length * rights.length;
  }

  public static PairGroup ofAll(int lefts, int rights) {
    return new PairGroup(IntStream.range(0, lefts).toArray(), IntStream.range(0, rights).toArray());
  }
}
