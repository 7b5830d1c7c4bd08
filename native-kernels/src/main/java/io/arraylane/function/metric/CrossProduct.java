package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.vector.Primitive;

/** The cross product, in three dimensions. */
public record CrossProduct() implements EmbeddingOperation {
  @Override
  public int arity() {
    return 2;
  }

  @Override
  public boolean returnsVector() {
    return true;
  }

  @Override
  public int requiredSize() {
    return 3;
  }

  @Override
  public boolean apply(
      Primitive elements, EmbeddingSlot a, EmbeddingSlot b, EmbeddingResult result) {
    if (elements == Primitive.FLOAT) {
      FloatGeometry.cross(a.floats, a.floatsFrom, b.floats, b.floatsFrom, result.floats(3));
    } else {
      DoubleGeometry.cross(
          a.doubles(), a.doublesFrom, b.doubles(), b.doublesFrom, result.doubles(3));
    }
    return true;
  }
}
