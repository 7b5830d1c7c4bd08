package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import java.util.Optional;

/** The length of the difference. */
public record EuclideanDistance() implements Metric {
  @Override
  public boolean isSimilarity() {
    return false;
  }

  @Override
  public double lowest() {
    return 0;
  }

  @Override
  public Optional<Bound> bound() {
    // A threshold may be negative, and must then be nearer than any pair.
    return Optional.of(new Bound(Bound.Geometry.DISTANCE, score -> -score * Math.abs(score) / 2));
  }

  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    return DoubleGeometry.distance(
        a.sums, a.doubles(), a.doublesFrom, b.doubles(), b.doublesFrom, a.size());
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    return FloatGeometry.distance(a.sums, a.floats, a.floatsFrom, b.floats, b.floatsFrom, a.size());
  }

  @Override
  public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
    // In integers nothing cancels.
    return Math.sqrt((double) (a.integerSquare() + b.integerSquare() - 2 * a.integerDot(b)));
  }
}
