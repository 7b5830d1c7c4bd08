package io.arraylane.function.metric;

import io.arraylane.kernel.FloatGeometry;

/** The sum of the absolute differences. No inner product gives it, so it has no bound. */
public record ManhattanDistance() implements Metric {
  @Override
  public boolean isSimilarity() {
    return false;
  }

  @Override
  public double lowest() {
    return 0;
  }

  /** Needs no guard: no partial sum exceeds the answer, and a difference never underflows. */
  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    return a.sums.l1Distance(a.doubles(), a.doublesFrom, b.doubles(), b.doublesFrom, a.size());
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    return FloatGeometry.l1Distance(
        a.sums, a.floats, a.floatsFrom, b.floats, b.floatsFrom, a.size());
  }

  @Override
  public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
    return (double) a.integerL1Distance(b);
  }
}
