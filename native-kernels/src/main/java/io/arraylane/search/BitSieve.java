package io.arraylane.search;

import io.arraylane.function.metric.BitDistance;
import io.arraylane.kernel.Bits;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Discards the pairs of bit strings that differ in too many places. */
final class BitSieve<T> implements Sieve<T> {
  private static final int ALWAYS = Integer.MAX_VALUE;
  private static final int NEVER = -1;

  private final BitDistance metric;
  private final int size;
  private final Strip strip;
  private final Verdicts<T> verdicts;
  private final TopK<T> lefts;
  private final long[] leftWords;
  private final long[][] stripWords;
  // For each row of the strip, the most bits in which a pair that matters to it can differ.
  private final int[] bars;
  private final int[] differing;
  private SearchRows<T> rights;
  private TopK<T> mirror;
  // No left row, and no right row so far, has more bits set.
  private long mostOnes;

  /** For strings of {@code size} bytes. It lets all others through. */
  BitSieve(BitDistance metric, int size, Strip strip, Verdicts<T> verdicts, TopK<T> lefts) {
    this.metric = metric;
    this.size = size;
    this.strip = strip;
    this.verdicts = verdicts;
    this.lefts = lefts;
    leftWords = new long[(Bits.words(size) + 1) & -2];
    stripWords = new long[leftWords.length][strip.capacity];
    bars = new int[strip.capacity];
    differing = new int[strip.capacity];
    mostOnes =
        IntStream.range(0, lefts.rows().count())
            .mapToLong(row -> ones(lefts.rows(), row))
            .max()
            .orElse(0);
  }

  @Override
  public void start(SearchRows<T> source, TopK<T> sourceSeeks) {
    rights = source;
    mirror = sourceSeeks;
    for (int at = 0; at < strip.count; at++) {
      mostOnes = Math.max(mostOnes, ones(rights, strip.rows[at]));
    }
    for (int at = 0; at < strip.count; at++) {
      boolean fits = load(rights, strip.rows[at]);
      for (int w = 0; w < leftWords.length; w++) {
        stripWords[w][at] = leftWords[w];
      }
      bars[at] = !fits ? ALWAYS : mirror == null ? NEVER : bar(mirror, strip.rows[at]);
    }
  }

  @Override
  public void sift(int[] rows, int[] firsts, int count) {
    for (int r = 0; r < count; r++) {
      int left = rows[r];
      int bar = load(lefts.rows(), left) ? bar(lefts, left) : ALWAYS;
      Bits.differing(leftWords, stripWords, firsts[r], strip.count, differing);
      for (int at = next(firsts[r], bar); at < strip.count; at = next(at + 1, bar)) {
        int right = strip.rows[at];
        boolean isUnbounded = !fits(lefts.rows(), left) || !fits(rights, right);
        if (isUnbounded) {
          verdicts.offerBothWays(lefts, left, rights, mirror, right);
          continue;
        }
        if (differing[at] <= bar && verdicts.offer(lefts, left, rights, right)) {
          bar = bar(lefts, left);
        }
        if (differing[at] <= bars[at]
            && !Verdicts.isOneRow(lefts, left, mirror, right)
            && verdicts.offer(mirror, right, lefts.rows(), left)) {
          bars[at] = bar(mirror, right);
        }
      }
    }
  }

  private int next(int from, int bar) {
    for (int at = from; at < strip.count; at++) {
      if (differing[at] <= Math.max(bar, bars[at])) {
        return at;
      }
    }
    return strip.count;
  }

  private boolean fits(SearchRows<T> rows, int row) {
    return rows.embeddings().isComplete(row) && rows.embeddings().size(row) == size;
  }

  private long ones(SearchRows<T> rows, int row) {
    return fits(rows, row) ? Bits.ones((byte[]) rows.embeddings().values(row), 0, size) : 0;
  }

  private boolean load(SearchRows<T> rows, int row) {
    if (!fits(rows, row)) {
      return false;
    }
    byte[] bytes = (byte[]) rows.embeddings().values(row);
    Arrays.setAll(leftWords, w -> Bits.word(bytes, 0, size, w));
    return true;
  }

  private int bar(TopK<T> own, int row) {
    if (own.cutoffs().isSatisfied(row)) {
      return NEVER;
    }
    double needed = verdicts.neededScore(own, row, strip);
    long ones = ones(own.rows(), row) + mostOnes;
    return Double.isNaN(needed)
        ? ALWAYS
        : (int) Math.floor(metric.mostDiffering(Math.max(needed, -1), ones));
  }
}
