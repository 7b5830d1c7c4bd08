package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import java.util.Optional;

/** The sum of the elements' products; {@code negated}, a distance. */
public record InnerProduct(boolean negated) implements Metric {
  @Override
  public boolean isSimilarity() {
    return !negated;
  }

  @Override
  public Optional<Bound> bound() {
    return Optional.of(new Bound(Bound.Geometry.PRODUCT, this::signed));
  }

  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    return signed(
        DoubleGeometry.dot(
            a.sums, a.doubles(), a.doublesFrom, b.doubles(), b.doublesFrom, a.size()));
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    return signed(
        FloatGeometry.dot(a.sums, a.floats, a.floatsFrom, b.floats, b.floatsFrom, a.size()));
  }

  @Override
  public double ofIntegers(EmbeddingSlot a, EmbeddingSlot b) {
    return signed((double) a.integerDot(b));
  }

  /** Subtracting, unlike a minus sign, leaves zero positive. */
  private double signed(double product) {
    return negated ? 0 - product : product;
  }
}
