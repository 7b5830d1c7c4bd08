package io.arraylane.function.metric;

import io.arraylane.eval.Operand;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;

/** Where an {@link EmbeddingOperation} leaves its number, or the elements of its embedding. */
public final class EmbeddingResult {
  private final Buffer floats = new Buffer();
  private final Buffer doubles = new Buffer();
  private Scratch lender;
  private double number;
  private Object elements;

  /** Null keeps the elements in the result's own memory. */
  void borrowFrom(Scratch scratch) {
    lender = scratch;
  }

  void setNumber(double value) {
    number = value;
  }

  /** The array to write the elements to. */
  float[] floats(int size) {
    elements = floats.reserveOrBorrow(Primitive.FLOAT, size, lender);
    return (float[]) elements;
  }

  double[] doubles(int size) {
    elements = doubles.reserveOrBorrow(Primitive.DOUBLE, size, lender);
    return (double[]) elements;
  }

  double number() {
    return number;
  }

  /** The elements last written, rounded if {@code precision} is FLOAT and they are not. */
  FlatVector embedding(Primitive precision, int size) {
    if (precision == Primitive.FLOAT && elements instanceof double[] wide) {
      Operand.narrow(wide, floats(size), size);
    }
    return new FlatVector(precision, elements, 0, size, Validity.ALL_VALID);
  }
}
