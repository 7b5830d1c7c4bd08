package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import java.util.Optional;

/** The cosine of the angle; {@code asDistance}, 1 minus that. A zero embedding has no score. */
public record Cosine(boolean asDistance) implements Metric {
  @Override
  public boolean isSimilarity() {
    return !asDistance;
  }

  @Override
  public double lowest() {
    return asDistance ? 0 : -1;
  }

  @Override
  public double highest() {
    return asDistance ? 2 : 1;
  }

  @Override
  public Optional<Bound> bound() {
    return Optional.of(new Bound(Bound.Geometry.ANGLE, score -> asDistance ? 1 - score : score));
  }

  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    if (a.isZero() || b.isZero()) {
      return Double.NaN;
    }
    return score(
        DoubleGeometry.cosine(
            a.sums,
            a.doubles(),
            a.doublesFrom,
            a.doubleSquare(),
            b.doubles(),
            b.doublesFrom,
            b.doubleSquare(),
            a.size()));
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    double squares = a.floatSquare() * b.floatSquare();
    return squares == 0
        ? Double.NaN
        : score(
            FloatGeometry.dot(a.sums, a.floats, a.floatsFrom, b.floats, b.floatsFrom, a.size())
                / Math.sqrt(squares));
  }

  @Override
  public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
    // For a zero embedding this is 0 / 0.
    return score(
        (double) a.integerDot(b)
            / Math.sqrt((double) a.integerSquare() * (double) b.integerSquare()));
  }

  private double score(double cosine) {
    double clamped = Math.max(-1, Math.min(1, cosine));
    return asDistance ? 1 - clamped : clamped;
  }
}
