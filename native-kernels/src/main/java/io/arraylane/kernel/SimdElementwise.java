package io.arraylane.kernel;

import static io.arraylane.kernel.SimdLanes.DOUBLES;
import static io.arraylane.kernel.SimdLanes.FLOATS;
import static io.arraylane.kernel.SimdLanes.load;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Each branch stores its own result. An operator passed to {@code lanewise} as a variable, or a
 * helper too large to inline, would put every vector on the heap.
 */
final class SimdElementwise extends Elementwise {
  private static final Elementwise SCALAR = new ScalarElementwise();

  @Override
  public void apply(
      Operator operator,
      float[] a,
      int aFrom,
      int aStep,
      float[] b,
      int bFrom,
      int bStep,
      float[] out,
      int size) {
    float aFixed = a[aFrom];
    float bFixed = b[bFrom];
    int end = FLOATS.loopBound(size);
    boolean done =
        aStep == bStep
            ? aStep == 1 && pairwise(operator, a, aFrom, b, bFrom, out, end)
            : aStep == 1
                ? withFixed(operator, a, aFrom, bFixed, out, end)
                : operator != Operator.SUBTRACT && withFixed(operator, b, bFrom, aFixed, out, end);
    int i = done ? end : 0;
    for (; i < end; i += FLOATS.length()) {
      FloatVector x = aStep == 0 ? FloatVector.broadcast(FLOATS, aFixed) : load(a, aFrom + i);
      FloatVector y = bStep == 0 ? FloatVector.broadcast(FLOATS, bFixed) : load(b, bFrom + i);
      switch (operator) {
        case ADD -> x.add(y).intoArray(out, i);
        case SUBTRACT -> x.sub(y).intoArray(out, i);
        case MULTIPLY -> x.mul(y).intoArray(out, i);
        case DIVIDE -> x.div(y).intoArray(out, i);
        case NEGATE -> x.neg().intoArray(out, i);
        case ABS -> x.abs().intoArray(out, i);
        case SQRT -> x.sqrt().intoArray(out, i);
      }
    }
    for (; i < size; i++) {
      out[i] =
          (float) ScalarElementwise.apply(operator, a[aFrom + i * aStep], b[bFrom + i * bStep]);
    }
  }

  @Override
  public void apply(
      Operator operator,
      double[] a,
      int aFrom,
      int aStep,
      double[] b,
      int bFrom,
      int bStep,
      double[] out,
      int size) {
    double aFixed = a[aFrom];
    double bFixed = b[bFrom];
    int end = DOUBLES.loopBound(size);
    boolean done =
        aStep == bStep
            ? aStep == 1 && pairwise(operator, a, aFrom, b, bFrom, out, end)
            : aStep == 1
                ? withFixed(operator, a, aFrom, bFixed, out, end)
                : operator != Operator.SUBTRACT && withFixed(operator, b, bFrom, aFixed, out, end);
    int i = done ? end : 0;
    for (; i < end; i += DOUBLES.length()) {
      DoubleVector x = aStep == 0 ? DoubleVector.broadcast(DOUBLES, aFixed) : load(a, aFrom + i);
      DoubleVector y = bStep == 0 ? DoubleVector.broadcast(DOUBLES, bFixed) : load(b, bFrom + i);
      switch (operator) {
        case ADD -> x.add(y).intoArray(out, i);
        case SUBTRACT -> x.sub(y).intoArray(out, i);
        case MULTIPLY -> x.mul(y).intoArray(out, i);
        case DIVIDE -> x.div(y).intoArray(out, i);
        case NEGATE -> x.neg().intoArray(out, i);
        case ABS -> x.abs().intoArray(out, i);
        case SQRT -> x.sqrt().intoArray(out, i);
      }
    }
    for (; i < size; i++) {
      out[i] = ScalarElementwise.apply(operator, a[aFrom + i * aStep], b[bFrom + i * bStep]);
    }
  }

  // Choosing the operator inside the loop doubles the time of the cheapest ones, so they have
  // loops of their own. These return false for the rest.

  private static boolean withFixed(
      Operator operator, float[] a, int aFrom, float fixed, float[] out, int end) {
    FloatVector b = FloatVector.broadcast(FLOATS, operator == Operator.SUBTRACT ? -fixed : fixed);
    if (operator == Operator.MULTIPLY) {
      for (int i = 0; i < end; i += FLOATS.length()) {
        load(a, aFrom + i).mul(b).intoArray(out, i);
      }
    } else if (operator == Operator.ADD || operator == Operator.SUBTRACT) {
      for (int i = 0; i < end; i += FLOATS.length()) {
        load(a, aFrom + i).add(b).intoArray(out, i);
      }
    } else {
      return false;
    }
    return true;
  }

  private static boolean pairwise(
      Operator operator, float[] a, int aFrom, float[] b, int bFrom, float[] out, int end) {
    if (operator == Operator.MULTIPLY) {
      for (int i = 0; i < end; i += FLOATS.length()) {
        load(a, aFrom + i).mul(load(b, bFrom + i)).intoArray(out, i);
      }
    } else if (operator == Operator.ADD) {
      for (int i = 0; i < end; i += FLOATS.length()) {
        load(a, aFrom + i).add(load(b, bFrom + i)).intoArray(out, i);
      }
    } else if (operator == Operator.SUBTRACT) {
      for (int i = 0; i < end; i += FLOATS.length()) {
        load(a, aFrom + i).sub(load(b, bFrom + i)).intoArray(out, i);
      }
    } else {
      return false;
    }
    return true;
  }

  private static boolean withFixed(
      Operator operator, double[] a, int aFrom, double fixed, double[] out, int end) {
    DoubleVector b =
        DoubleVector.broadcast(DOUBLES, operator == Operator.SUBTRACT ? -fixed : fixed);
    if (operator == Operator.MULTIPLY) {
      for (int i = 0; i < end; i += DOUBLES.length()) {
        load(a, aFrom + i).mul(b).intoArray(out, i);
      }
    } else if (operator == Operator.ADD || operator == Operator.SUBTRACT) {
      for (int i = 0; i < end; i += DOUBLES.length()) {
        load(a, aFrom + i).add(b).intoArray(out, i);
      }
    } else {
      return false;
    }
    return true;
  }

  private static boolean pairwise(
      Operator operator, double[] a, int aFrom, double[] b, int bFrom, double[] out, int end) {
    if (operator == Operator.MULTIPLY) {
      for (int i = 0; i < end; i += DOUBLES.length()) {
        load(a, aFrom + i).mul(load(b, bFrom + i)).intoArray(out, i);
      }
    } else if (operator == Operator.ADD) {
      for (int i = 0; i < end; i += DOUBLES.length()) {
        load(a, aFrom + i).add(load(b, bFrom + i)).intoArray(out, i);
      }
    } else if (operator == Operator.SUBTRACT) {
      for (int i = 0; i < end; i += DOUBLES.length()) {
        load(a, aFrom + i).sub(load(b, bFrom + i)).intoArray(out, i);
      }
    } else {
      return false;
    }
    return true;
  }

  // Reading a value twice changes no extreme, so the last, overlapping load covers the tail.

  @Override
  public float extreme(boolean largest, float[] a, int from, int size) {
    int lanes = FLOATS.length();
    if (size < 2 * lanes) {
      return SCALAR.extreme(largest, a, from, size);
    }
    int last = from + size - 2 * lanes;
    FloatVector even = load(a, last);
    FloatVector odd = load(a, last + lanes);
    if (largest) {
      for (int i = from; i < last; i += 2 * lanes) {
        even = load(a, i).max(even);
        odd = load(a, i + lanes).max(odd);
      }
      return even.max(odd).reduceLanes(VectorOperators.MAX);
    }
    for (int i = from; i < last; i += 2 * lanes) {
      even = load(a, i).min(even);
      odd = load(a, i + lanes).min(odd);
    }
    return even.min(odd).reduceLanes(VectorOperators.MIN);
  }

  @Override
  public double extreme(boolean largest, double[] a, int from, int size) {
    int lanes = DOUBLES.length();
    if (size < 2 * lanes) {
      return SCALAR.extreme(largest, a, from, size);
    }
    int last = from + size - 2 * lanes;
    DoubleVector even = load(a, last);
    DoubleVector odd = load(a, last + lanes);
    if (largest) {
      for (int i = from; i < last; i += 2 * lanes) {
        even = load(a, i).max(even);
        odd = load(a, i + lanes).max(odd);
      }
      return even.max(odd).reduceLanes(VectorOperators.MAX);
    }
    for (int i = from; i < last; i += 2 * lanes) {
      even = load(a, i).min(even);
      odd = load(a, i + lanes).min(odd);
    }
    return even.min(odd).reduceLanes(VectorOperators.MIN);
  }
}
