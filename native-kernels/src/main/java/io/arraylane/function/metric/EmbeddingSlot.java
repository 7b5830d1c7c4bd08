package io.arraylane.function.metric;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.Bits;
import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.IntegerSums;
import io.arraylane.kernel.Kernels;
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

  // Set where FLOAT is the narrowest type.
  float[] floats;
  int floatsFrom;
  int doublesFrom;

  private final IntegerSums integers;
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
  // Negative until known.
  private long integerSquare;

  EmbeddingSlot(Primitive precision, Kernels kernels) {
    this.precision = precision;
    sums = kernels.reductions();
    integers = kernels.integers();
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
    integerSquare = -1;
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
    } else if (type == Primitive.BYTE || type == Primitive.SHORT) {
      narrowest = type;
    }
  }

  /** The cheapest type for a kernel to read both in, at the result's precision. */
  Primitive narrowestWith(EmbeddingSlot other) {
    return narrowest == other.narrowest ? narrowest : Primitive.DOUBLE;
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

  /** Of slots that are both narrowest as BYTE, or both as SHORT, like the two below. */
  long integerDot(EmbeddingSlot other) {
    return source instanceof byte[] bytes
        ? integers.dot(bytes, sourceFrom, (byte[]) other.source, other.sourceFrom, size)
        : integers.dot(
            (short[]) source, sourceFrom, (short[]) other.source, other.sourceFrom, size);
  }

  long integerL1Distance(EmbeddingSlot other) {
    return source instanceof byte[] bytes
        ? integers.l1Distance(bytes, sourceFrom, (byte[]) other.source, other.sourceFrom, size)
        : integers.l1Distance(
            (short[]) source, sourceFrom, (short[]) other.source, other.sourceFrom, size);
  }

  long integerSquare() {
    if (integerSquare < 0) {
      integerSquare = integerDot(this);
    }
    return integerSquare;
  }

  /** Of bytes, as is {@link #ones}. */
  long differingBits(EmbeddingSlot other) {
    return Bits.differing(
        (byte[]) source, sourceFrom, (byte[]) other.source, other.sourceFrom, size);
  }

  long ones() {
    return Bits.ones((byte[]) source, sourceFrom, size);
  }

  /** The last element, where an operation keeps a count. */
  int last() {
    return (int)
        (narrowest == Primitive.FLOAT
            ? floats[floatsFrom + size - 1]
            : doubles()[doublesFrom + size - 1]);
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
      if (!FloatGeometry.isInRange(value)) {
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
