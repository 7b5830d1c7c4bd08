package io.arraylane.search;

import io.arraylane.function.metric.BitDistance;
import io.arraylane.kernel.Bits;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Discards the pairs of bit strings that differ in too many places. */
final class BitFilter<T> implements PairFilter<T> {
  private static final int ALWAYS = Integer.MAX_VALUE;
  private static final int NEVER = -1;
  private static final int LEFT_ROWS = 6;

  private final BitDistance metric;
  private final int size;
  private final long[] words;
  private final long[][] batchWords;
  private final int[] differing;

  // For each row of the batch, the most bits in which a pair that matters to it can differ.
  private final int[] limits;

  private Directions<T> directions;
  private int[] rights;
  private int rightCount;

  // No left row, and no right row so far, has more bits set.
  private long mostOnes;

  /** For strings of {@code size} bytes. It lets all others through. */
  BitFilter(BitDistance metric, int size, EmbeddingBlock lefts) {
    this.metric = metric;
    this.size = size;
    int capacity = Math.max(LEFT_ROWS, Math.min(MAX_BATCH_ROWS, BATCH_BYTES / Math.max(1, size)));
    words = new long[(Bits.words(size) + 1) & -2];
    batchWords = new long[words.length][capacity];
    limits = new int[capacity];
    differing = new int[capacity];
    mostOnes = IntStream.range(0, lefts.count()).mapToLong(row -> ones(lefts, row)).max().orElse(0);
  }

  @Override
  public int leftRows() {
    return LEFT_ROWS;
  }

  @Override
  public int batchRows() {
    return limits.length;
  }

  @Override
  public void load(Directions<T> current, int[] batch, int count) {
    directions = current;
    rights = batch;
    rightCount = count;
    EmbeddingBlock block = current.rights().embeddings();
    for (int at = 0; at < count; at++) {
      mostOnes = Math.max(mostOnes, ones(block, batch[at]));
    }
    for (int at = 0; at < count; at++) {
      boolean fits = readWords(block, batch[at]);
      for (int w = 0; w < words.length; w++) {
        batchWords[w][at] = words[w];
      }
      limits[at] =
          !fits ? ALWAYS : current.isSymmetric() ? limit(current.backward(), batch[at]) : NEVER;
    }
  }

  @Override
  public void filter(int[] lefts, int[] firsts, int count) {
    Refiner<T> forward = directions.forward();
    Refiner<T> backward = directions.backward();
    for (int r = 0; r < count; r++) {
      int left = lefts[r];
      boolean fits = readWords(directions.lefts().embeddings(), left);
      int limit = fits ? limit(forward, left) : ALWAYS;
      Bits.differing(words, batchWords, firsts[r], rightCount, differing);
      for (int at = next(firsts[r], limit); at < rightCount; at = next(at + 1, limit)) {
        int right = rights[at];
        if (!fits || !fits(directions.rights().embeddings(), right)) {
          directions.offer(left, right);
          continue;
        }
        if (differing[at] <= limit && forward.offer(left, right)) {
          limit = limit(forward, left);
        }
        if (differing[at] <= limits[at]
            && directions.goesBack(left, right)
            && backward.offer(right, left)) {
          limits[at] = limit(backward, right);
        }
      }
    }
  }

  private int next(int from, int limit) {
    for (int at = from; at < rightCount; at++) {
      if (differing[at] <= Math.max(limit, limits[at])) {
        return at;
      }
    }
    return rightCount;
  }

  private boolean fits(EmbeddingBlock block, int row) {
    return block.isComplete(row) && block.size(row) == size;
  }

  private long ones(EmbeddingBlock block, int row) {
    return fits(block, row) ? Bits.ones((byte[]) block.values(row), 0, size) : 0;
  }

  private boolean readWords(EmbeddingBlock block, int row) {
    if (!fits(block, row)) {
      return false;
    }
    byte[] bytes = (byte[]) block.values(row);
    Arrays.setAll(words, w -> Bits.word(bytes, 0, size, w));
    return true;
  }

  private int limit(Refiner<T> refiner, int row) {
    if (refiner.isSatisfied(row)) {
      return NEVER;
    }
    double needed = refiner.neededScore(row);
    long ones = ones(refiner.own().embeddings(), row) + mostOnes;
    return Double.isNaN(needed)
        ? ALWAYS
        : (int) Math.floor(metric.mostDiffering(Math.max(needed, -1), ones));
  }
}
