package io.arraylane.function.metric;

import io.arraylane.eval.Operand;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;

/** Where an {@link EmbeddingOperation} leaves its number, or the elements of its embedding. */
public final class EmbeddingResult {
  private final Buffer floats = new Buffer();
  private final Buffer doubles = new Buffer();
  private double number;
  private boolean isWide;

  void setNumber(double value) {
    number = value;
  }

  /** The array to write the elements to. */
  float[] floats(int size) {
    isWide = false;
    return floats.floats(size);
  }

  double[] doubles(int size) {
    isWide = true;
    return doubles.doubles(size);
  }

  double number() {
    return number;
  }

  /** The elements last written, rounded if {@code precision} is FLOAT and they are not. */
  FlatVector embedding(Primitive precision, int size) {
    if (precision == Primitive.FLOAT && isWide) {
      Operand.narrow(doubles.doubles(size), floats(size), size);
    }
    Object values = (isWide ? doubles : floats).reserve(precision, size);
    return new FlatVector(precision, values, 0, size, Validity.ALL_VALID);
  }
}
