package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.vector.Primitive;

/** The embedding scaled to length 1, or NULL if it is zero. */
public record Normalize() implements EmbeddingOperation {
  @Override
  public int arity() {
    return 1;
  }

  @Override
  public boolean returnsVector() {
    return true;
  }

  @Override
  public boolean apply(
      Primitive elements, EmbeddingSlot a, EmbeddingSlot b, EmbeddingResult result) {
    if (elements == Primitive.FLOAT ? a.floatSquare() == 0 : a.isZero()) {
      return false;
    }
    if (elements == Primitive.FLOAT) {
      FloatGeometry.normalize(
          a.floats, a.floatsFrom, a.size(), Math.sqrt(a.floatSquare()), result.floats(a.size()));
    } else {
      DoubleGeometry.normalize(
          a.doubles(), a.doublesFrom, a.size(), a.doubleSquare(), result.doubles(a.size()));
    }
    return true;
  }
}
