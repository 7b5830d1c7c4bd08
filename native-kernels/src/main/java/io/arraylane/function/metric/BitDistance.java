package io.arraylane.function.metric;

import java.util.Optional;

/** A distance between the bits of two lists of bytes, which grows with the bits that differ. */
public enum BitDistance implements Metric {
  /** How many bits differ. */
  HAMMING {
    @Override
    public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
      return (double) a.differingBits(b);
    }

    @Override
    public double mostDiffering(double score, long ones) {
      return score;
    }
  },

  /** The share that differ, of the bits set in either. As in pgvector, 1 if none is set. */
  JACCARD {
    @Override
    public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
      long differing = a.differingBits(b);
      long either = (a.ones() + b.ones() + differing) / 2;
      return either == 0 ? 1 : (double) differing / (double) either;
    }

    /** Those set in either are half of {@code ones} and of those that differ. */
    @Override
    public double mostDiffering(double score, long ones) {
      return score < 1 ? score * (double) ones / (2 - score) + 0.5 : Double.POSITIVE_INFINITY;
    }

    @Override
    public double highest() {
      return 1;
    }
  };

  /** No more bits differ in a pair with at most this score, and at most so many set in all. */
  public abstract double mostDiffering(double score, long ones);

  @Override
  public Optional<BitDistance> onBits() {
    return Optional.of(this);
  }

  @Override
  public boolean isSimilarity() {
    return false;
  }

  @Override
  public double lowest() {
    return 0;
  }

  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    throw new IllegalStateException(this + " takes only bytes");
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    return ofDoubles(a, b);
  }
}
