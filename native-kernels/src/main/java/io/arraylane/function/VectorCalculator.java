package io.arraylane.function;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;

/**
 * A vector function for one row at a time: load the slots, then {@link #calculate}. Rows and
 * batches both come here, which is why they give the same bits. Not for use by two threads.
 */
public final class VectorCalculator {
  public static final int ANY_SIZE = -1;

  private final VectorOperator operator;
  private final Primitive precision;
  private final int requiredSize;
  private final Reductions sums;
  private final VectorSlot left;
  private final VectorSlot right;
  private final Buffer floatResult = new Buffer();
  private final Buffer doubleResult = new Buffer();

  private double scalar;

  /**
   * @param precision FLOAT or DOUBLE: the result's type
   * @param requiredSize the size that every vector must have, or {@link #ANY_SIZE}
   */
  public VectorCalculator(
      VectorOperator operator, Primitive precision, int requiredSize, boolean simd) {
    this.operator = operator;
    this.precision = precision;
    this.requiredSize = requiredSize;
    sums = Reductions.choose(simd);
    left = new VectorSlot(precision);
    right = operator.arity() == 2 ? new VectorSlot(precision) : left;
  }

  public VectorOperator operator() {
    return operator;
  }

  public Primitive precision() {
    return precision;
  }

  public VectorSlot slot(int argument) {
    return argument == 0 ? left : right;
  }

  /** The result's state in {@link Validity}: failed for a wrong size. */
  public byte calculate() {
    int size = left.size();
    if (size != right.size() || (requiredSize != ANY_SIZE && size != requiredSize)) {
      return FAILED;
    }
    if (left.hasNull() || right.hasNull()) {
      return NULL;
    }
    if (left.isFloat() && right.isFloat()) {
      return inFloat(left.floats, left.floatsFrom, right.floats, right.floatsFrom, size);
    }
    left.widen();
    right.widen();
    byte state = inDouble(left.doubles, left.doublesFrom, right.doubles, right.doublesFrom, size);
    if (precision == Primitive.FLOAT && operator.returnsVector()) {
      Lanes.narrow(doubleResult.doubles(size), floatResult.floats(size), size);
    }
    return state;
  }

  /** A scalar result, before it is rounded to the precision. */
  public double scalar() {
    return scalar;
  }

  /** A vector result, until the next calculation. */
  public FlatVector vector() {
    Buffer result = precision == Primitive.FLOAT ? floatResult : doubleResult;
    int size = left.size();
    return new FlatVector(precision, result.reserve(precision, size), 0, size, Validity.ALL_VALID);
  }

  private byte inFloat(float[] a, int aFrom, float[] b, int bFrom, int size) {
    switch (operator) {
      case INNER_PRODUCT, NEGATIVE_INNER_PRODUCT ->
          setProduct(FloatGeometry.dot(sums, a, aFrom, b, bFrom, size));
      case DISTANCE -> scalar = FloatGeometry.distance(sums, a, aFrom, b, bFrom, size);
      case NORM -> scalar = Math.sqrt(left.floatSquare(sums));
      case CROSS_PRODUCT -> FloatGeometry.cross(a, aFrom, b, bFrom, floatResult.floats(size));
      case COSINE_SIMILARITY, COSINE_DISTANCE -> {
        double aSquare = left.floatSquare(sums);
        double bSquare = right.floatSquare(sums);
        if (aSquare == 0 || bSquare == 0) {
          return NULL;
        }
        setCosine(FloatGeometry.dot(sums, a, aFrom, b, bFrom, size) / Math.sqrt(aSquare * bSquare));
      }
      case NORMALIZE -> {
        double norm = Math.sqrt(left.floatSquare(sums));
        if (norm == 0) {
          return NULL;
        }
        FloatGeometry.normalize(a, aFrom, size, norm, floatResult.floats(size));
      }
    }
    return VALID;
  }

  private byte inDouble(double[] a, int aFrom, double[] b, int bFrom, int size) {
    switch (operator) {
      case INNER_PRODUCT, NEGATIVE_INNER_PRODUCT ->
          setProduct(DoubleGeometry.dot(sums, a, aFrom, b, bFrom, size));
      case DISTANCE -> scalar = DoubleGeometry.distance(sums, a, aFrom, b, bFrom, size);
      case NORM -> scalar = doubleNorm(left);
      case CROSS_PRODUCT -> DoubleGeometry.cross(a, aFrom, b, bFrom, doubleResult.doubles(size));
      case COSINE_SIMILARITY, COSINE_DISTANCE -> {
        if (isZero(left) || isZero(right)) {
          return NULL;
        }
        double aSquare = left.doubleSquare(sums);
        double bSquare = right.doubleSquare(sums);
        setCosine(DoubleGeometry.cosine(sums, a, aFrom, aSquare, b, bFrom, bSquare, size));
      }
      case NORMALIZE -> {
        if (isZero(left)) {
          return NULL;
        }
        double square = left.doubleSquare(sums);
        DoubleGeometry.normalize(a, aFrom, size, square, doubleResult.doubles(size));
      }
    }
    return VALID;
  }

  private boolean isZero(VectorSlot slot) {
    return slot.doubleSquare(sums) == 0 && doubleNorm(slot) == 0;
  }

  private double doubleNorm(VectorSlot slot) {
    return DoubleGeometry.norm(
        slot.doubles, slot.doublesFrom, slot.size(), slot.doubleSquare(sums));
  }

  private void setProduct(double product) {
    scalar = operator == VectorOperator.INNER_PRODUCT ? product : 0 - product;
  }

  private void setCosine(double cosine) {
    double clamped = Math.max(-1, Math.min(1, cosine));
    scalar = operator == VectorOperator.COSINE_SIMILARITY ? clamped : 1 - clamped;
  }
}
