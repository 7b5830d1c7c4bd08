package io.arraylane.function;

import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;

/**
 * One argument of a {@link VectorCalculator}: a single vector, borrowed where its type allows and
 * converted otherwise. It remembers its squared norm, so a constant is loaded and measured once.
 */
public final class VectorSlot {
  private final boolean prefersFloats;
  private final Buffer floatScratch = new Buffer();
  private final Buffer doubleScratch = new Buffer();

  // At least one is set.
  float[] floats;
  double[] doubles;
  int floatsFrom;
  int doublesFrom;

  private int size;
  private boolean hasNull;
  private boolean floatSquareKnown;
  private boolean doubleSquareKnown;
  private double floatSquare;
  private double doubleSquare;

  VectorSlot(Primitive precision) {
    prefersFloats = precision == Primitive.FLOAT;
  }

  public int size() {
    return size;
  }

  boolean hasNull() {
    return hasNull;
  }

  public void load(FlatVector elements, int from, int count) {
    if (elements.validity().isValid(from, count)) {
      load(elements.type(), elements.values(), elements.offset() + from, count);
    } else {
      loadWithNull(count);
    }
  }

  /** A vector that holds a NULL, whose other values no longer matter. */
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
    floats = null;
    doubles = null;
    if (type == Primitive.FLOAT) {
      floats = (float[]) values;
      floatsFrom = from;
    } else if (type == Primitive.DOUBLE) {
      doubles = (double[]) values;
      doublesFrom = from;
    } else {
      convertIntegers(type, values, from);
    }
    if (!prefersFloats) {
      widen();
    } else if (floats == null) {
      narrowIfInRange();
    }
  }

  /** Whether this vector is computed in FLOAT. One beyond that range is computed in DOUBLE. */
  boolean isFloat() {
    return prefersFloats && floats != null;
  }

  void widen() {
    if (doubles == null) {
      doubles = doubleScratch.doubles(size);
      doublesFrom = 0;
      for (int i = 0; i < size; i++) {
        doubles[i] = floats[floatsFrom + i];
      }
    }
  }

  double floatSquare(Reductions sums) {
    if (!floatSquareKnown) {
      floatSquare = FloatGeometry.dot(sums, floats, floatsFrom, floats, floatsFrom, size);
      floatSquareKnown = true;
    }
    return floatSquare;
  }

  double doubleSquare(Reductions sums) {
    if (!doubleSquareKnown) {
      doubleSquare = sums.dot(doubles, doublesFrom, doubles, doublesFrom, size);
      doubleSquareKnown = true;
    }
    return doubleSquare;
  }

  private void convertIntegers(Primitive type, Object values, int from) {
    doubles = doubleScratch.doubles(size);
    doublesFrom = 0;
    Lanes.widen(type, values, from, doubles, size);
  }

  private void narrowIfInRange() {
    float[] narrow = floatScratch.floats(size);
    for (int i = 0; i < size; i++) {
      double value = doubles[doublesFrom + i];
      narrow[i] = (float) value;
      float magnitude = Math.abs(narrow[i]);
      if ((magnitude < Float.MIN_NORMAL || magnitude > Float.MAX_VALUE) && narrow[i] != value) {
        return;
      }
    }
    floats = narrow;
    floatsFrom = 0;
    doubles = null;
  }
}
