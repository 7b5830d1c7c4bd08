package io.arraylane.function.metric;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;

/**
 * One argument of an {@link EmbeddingCalculator}. It borrows the elements, and converts them only
 * if a kernel needs another type. It remembers its squared norm, so a constant is measured once.
 */
public final class EmbeddingSlot {
  final Reductions sums;

  // Set where narrowest() is their type.
  byte[] bytes;
  float[] floats;
  int bytesFrom;
  int floatsFrom;
  int doublesFrom;

  private final Primitive precision;
  private final Buffer ownFloats = new Buffer();
  private final Buffer ownDoubles = new Buffer();

  private Scratch lender;
  private Primitive narrowest;
  private Primitive sourceType;
  private Object source;
  private int sourceFrom;
  private double[] doubles;
  private int size;
  private boolean hasNull;
  private boolean floatSquareKnown;
  private boolean doubleSquareKnown;
  private double floatSquare;
  private double doubleSquare;

  EmbeddingSlot(Primitive precision, Reductions sums) {
    this.precision = precision;
    this.sums = sums;
  }

  public int size() {
    return size;
  }

  boolean hasNull() {
    return hasNull;
  }

  /** Where converted elements go. Null keeps them in the slot's own memory, as a constant needs. */
  public void borrowFrom(Scratch scratch) {
    lender = scratch;
  }

  public void load(FlatVector elements, int from, int count) {
    if (elements.validity().isValid(from, count)) {
      load(elements.type(), elements.values(), elements.offset() + from, count);
    } else {
      loadWithNull(count);
    }
  }

  /** An embedding that holds a NULL, whose other values no longer matter. */
  public void loadWithNull(int count) {
    size = count;
    hasNull = true;
  }

  /** {@code values} is the array that {@code type} names, and holds no NULL. */
  public void load(Primitive type, Object values, int from, int count) {
    size = count;
    hasNull = false;
    floatSquareKnown = false;
    doubleSquareKnown = false;
    sourceType = type;
    source = values;
    sourceFrom = from;
    doubles = type == Primitive.DOUBLE ? (double[]) values : null;
    doublesFrom = type == Primitive.DOUBLE ? from : 0;
    narrowest = Primitive.DOUBLE;
    if (precision == Primitive.FLOAT && type == Primitive.FLOAT) {
      readAsFloats((float[]) values, from);
    } else if (precision == Primitive.FLOAT) {
      narrowIfInRange();
    } else if (type == Primitive.BYTE) {
      narrowest = type;
      bytes = (byte[]) values;
      bytesFrom = from;
    }
  }

  /** The cheapest type for a kernel to read, at the result's precision. DOUBLE always serves. */
  Primitive narrowest() {
    return narrowest;
  }

  /** The elements, from {@link #doublesFrom}. */
  double[] doubles() {
    if (doubles == null) {
      doubles = (double[]) ownDoubles.reserveOrBorrow(Primitive.DOUBLE, size, lender);
      Operand.widen(sourceType, source, sourceFrom, doubles, size);
    }
    return doubles;
  }

  double floatSquare() {
    if (!floatSquareKnown) {
      floatSquare = FloatGeometry.dot(sums, floats, floatsFrom, floats, floatsFrom, size);
      floatSquareKnown = true;
    }
    return floatSquare;
  }

  /** It may have overflowed or underflowed. */
  double doubleSquare() {
    if (!doubleSquareKnown) {
      doubleSquare = sums.dot(doubles(), doublesFrom, doubles(), doublesFrom, size);
      doubleSquareKnown = true;
    }
    return doubleSquare;
  }

  double doubleNorm() {
    return DoubleGeometry.norm(doubles(), doublesFrom, size, doubleSquare());
  }

  boolean isZero() {
    return doubleSquare() == 0 && doubleNorm() == 0;
  }

  boolean isFinite() {
    double[] values = doubles();
    for (int i = doublesFrom; i < doublesFrom + size; i++) {
      if (!Double.isFinite(values[i])) {
        return false;
      }
    }
    return true;
  }

  /** An embedding beyond the range of FLOAT stays in DOUBLE. */
  private void narrowIfInRange() {
    double[] wide = doubles();
    float[] narrow = (float[]) ownFloats.reserveOrBorrow(Primitive.FLOAT, size, lender);
    for (int i = 0; i < size; i++) {
      double value = wide[doublesFrom + i];
      narrow[i] = (float) value;
      float magnitude = Math.abs(narrow[i]);
      if ((magnitude < Float.MIN_NORMAL || magnitude > Float.MAX_VALUE) && narrow[i] != value) {
        return;
      }
    }
    readAsFloats(narrow, 0);
    // From here on, the rounded values are the embedding.
    sourceType = Primitive.FLOAT;
    source = narrow;
    sourceFrom = 0;
    doubles = null;
    doublesFrom = 0;
  }

  private void readAsFloats(float[] values, int from) {
    narrowest = Primitive.FLOAT;
    floats = values;
    floatsFrom = from;
  }
}
