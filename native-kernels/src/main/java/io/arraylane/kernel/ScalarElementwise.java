package io.arraylane.kernel;

/** The fallback and the reference. */
final class ScalarElementwise extends Elementwise {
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
    for (int i = 0; i < size; i++) {
      out[i] = (float) apply(operator, a[aFrom + i * aStep], b[bFrom + i * bStep]);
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
    for (int i = 0; i < size; i++) {
      out[i] = apply(operator, a[aFrom + i * aStep], b[bFrom + i * bStep]);
    }
  }

  /** Serves floats too: a double has over twice their bits, so rounding twice changes nothing. */
  static double apply(Operator operator, double x, double y) {
    return switch (operator) {
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case NEGATE -> -x;
      case ABS -> Math.abs(x);
      case SQRT -> Math.sqrt(x);
    };
  }

  @Override
  public float extreme(boolean largest, float[] a, int from, int size) {
    float best = a[from];
    for (int i = from + 1; i < from + size; i++) {
      best = largest ? Math.max(best, a[i]) : Math.min(best, a[i]);
    }
    return best;
  }

  @Override
  public double extreme(boolean largest, double[] a, int from, int size) {
    double best = a[from];
    for (int i = from + 1; i < from + size; i++) {
      best = largest ? Math.max(best, a[i]) : Math.min(best, a[i]);
    }
    return best;
  }
}
