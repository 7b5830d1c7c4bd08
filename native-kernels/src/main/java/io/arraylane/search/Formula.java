package io.arraylane.search;

import java.io.Serializable;
import java.util.List;

/**
 * How the value that ranks a pair follows from its score, as steps that each rise or fall with
 * their input. {@code 0.8 * s + 0.2 * r.pop} is a scaling, then the addition of a right term.
 *
 * <p>It never computes that value: the user's expression does. It is run backwards, to tell which
 * scores cannot reach a given value. Only sums and products can be run backwards.
 */
public record Formula(List<Step> steps) implements Serializable {
  public static final Formula SCORE = new Formula(List.of());

  // Each step may have been rounded to FLOAT, whose range ends not far beyond these.
  private static final double ROUNDING = 1e-6;
  private static final double SMALLEST = 1e-36;
  private static final double LARGEST = 1e30;

  /** What a step does with its input x and its operand c. */
  public enum Kind {
    /** {@code x + c} */
    ADD,
    /** {@code x * c}, for a constant that is not zero, or a term that is never negative. */
    MULTIPLY,
    /** Any other function that rises, or falls if the constant c is negative. */
    OPAQUE
  }

  /** Where an operand comes from. */
  public enum Source {
    CONSTANT,
    LEFT,
    RIGHT
  }

  /** The operand is {@code constant}, or else the term of that index in the row of one side. */
  public record Step(Kind kind, Source source, double constant, int term) implements Serializable {
    public static Step of(Kind kind, double constant) {
      return new Step(kind, Source.CONSTANT, constant, 0);
    }

    public static Step withTerm(Kind kind, Source side, int term) {
      return new Step(kind, side, 0, term);
    }

    boolean falls() {
      return constant < 0 && kind != Kind.ADD;
    }
  }

  public Formula {
    steps = List.copyOf(steps);
  }

  /** Whether a larger score gives a value that is no smaller. */
  public boolean rises() {
    return steps.stream().filter(Step::falls).count() % 2 == 0;
  }

  public boolean hasTerms() {
    return steps.stream().anyMatch(step -> step.source() != Source.CONSTANT);
  }

  /** Whether it can be run backwards. If not, a search must compute every pair in full. */
  public boolean isInvertible() {
    return steps.stream().noneMatch(step -> step.kind() == Kind.OPAQUE);
  }

  /**
   * A key that sorts right rows so that those with like terms are together, and the likeliest to
   * rank well come first. It goes by the last right term, which weighs most in usual formulas.
   */
  int sortKey(double[] right, boolean largestFirst) {
    boolean largeIsGood = largestFirst;
    for (int at = steps.size() - 1; at >= 0; at--) {
      Step step = steps.get(at);
      if (step.source() == Source.RIGHT) {
        int bits =
            Float.floatToIntBits((float) (largeIsGood ? -right[step.term()] : right[step.term()]));
        // Flipping a negative float's magnitude makes the bits sort as the floats do.
        return bits ^ (bits >> 31 >>> 1);
      }
      largeIsGood ^= step.falls();
    }
    return 0;
  }

  /**
   * A score that a pair must reach for its value to reach {@code value}, or NaN if none is known.
   * It holds for all right terms from {@code lows} to {@code highs}. A term is NaN if it is NULL.
   *
   * @param atLeast whether the value must be at least {@code value}, and not at most
   */
  double neededScore(double value, boolean atLeast, double[] left, double[] lows, double[] highs) {
    // The output of the current step, times the sign, must be at least the limit.
    int sign = atLeast ? 1 : -1;
    double limit = sign * value;
    for (int at = steps.size() - 1; at >= 0; at--) {
      Step step = steps.get(at);
      double low = operand(step, left, lows);
      double high = operand(step, left, highs);
      if (step.kind() == Kind.OPAQUE || !(limit > -LARGEST && low > -LARGEST && high < LARGEST)) {
        return Double.NaN;
      }
      limit = Math.min(limit, LARGEST);
      limit = limit - ROUNDING * Math.abs(limit) - SMALLEST;
      // Undo the step with whichever operand asks the least of its input.
      limit =
          step.kind() == Kind.ADD
              ? limit - (sign > 0 ? high : -low)
              : limit / Math.abs(limit > 0 ? high : low);
      sign = step.falls() ? -sign : sign;
      limit -= ROUNDING * Math.abs(limit);
    }
    return sign * limit;
  }

  private static double operand(Step step, double[] left, double[] right) {
    return switch (step.source()) {
      case CONSTANT -> step.constant();
      case LEFT -> left[step.term()];
      case RIGHT -> right[step.term()];
    };
  }
}
