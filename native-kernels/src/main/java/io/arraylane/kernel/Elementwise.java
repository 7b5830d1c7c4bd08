package io.arraylane.kernel;

/**
 * IEEE arithmetic on each element, with the bits that Java's operators give. An operand with step 1
 * is an array; with step 0 it is the one value at its offset.
 */
public abstract sealed class Elementwise permits ScalarElementwise, SimdElementwise {
  /** The unary operators read the left operand alone. */
  public enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    NEGATE,
    ABS,
    SQRT
  }

  /** Writes {@code out[0, size)}, where {@code size} is at least 1. */
  public abstract void apply(
      Operator operator,
      float[] a,
      int aFrom,
      int aStep,
      float[] b,
      int bFrom,
      int bStep,
      float[] out,
      int size);

  public abstract void apply(
      Operator operator,
      double[] a,
      int aFrom,
      int aStep,
      double[] b,
      int bFrom,
      int bStep,
      double[] out,
      int size);

  /** As {@link Math#max} or {@link Math#min} folds at least one value: any NaN wins. */
  public abstract float extreme(boolean largest, float[] a, int from, int size);

  public abstract double extreme(boolean largest, double[] a, int from, int size);
}
