package io.arraylane.search;

import java.io.Serializable;
import java.util.List;

/**
 * How the value that ranks a pair follows from its score, as steps that each rise or fall with
 * their input. {@code 0.8 * s + 0.2 * r.pop} is a scaling, then the addition of a right term.
 *
 * <p>It never computes that value: the user's expression does. It is run backwards, to tell which
 * scores cannot reach a given value.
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
    /** Any rising function that stays within the constant c of x, such as a rounding or a cast. */
    ROUND,
    EXP,
    /** NULL unless x is positive. */
    LOG,
    /** x to the constant power c, which is not zero, where x is never negative. */
    POWER,
    /** Anything else that rises, or falls if the constant c is negative. It rules out no score. */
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
      return constant < 0 && (kind == Kind.MULTIPLY || kind == Kind.POWER || kind == Kind.OPAQUE);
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

  /**
   * Sorts right rows so that those of like terms are together, and the likeliest to rank well come
   * first. It goes by the last right term, which weighs most in usual formulas.
   */
  int handicap(double[] right, boolean largestFirst) {
    boolean largeIsGood = largestFirst;
    for (int at = steps.size() - 1; at >= 0; at--) {
      Step step = steps.get(at);
      if (step.source() == Source.RIGHT) {
        int bits =
            Float.floatToIntBits((float) (largeIsGood ? -right[step.term()] : right[step.term()]));
        return bits ^ (bits >> 31 >>> 1);
      }
      largeIsGood ^= step.falls();
    }
    return 0;
  }

  /** Whether some scores give NULL, though every term is a number. */
  boolean isPartial() {
    return steps.stream()
        .anyMatch(step -> step.kind() == Kind.LOG || (step.kind() == Kind.POWER && step.falls()));
  }

  /**
   * A score that a pair must reach for its value to reach {@code value}, or NaN if none is known.
   * It holds for all right terms from {@code lows} to {@code highs}. A term is NaN if it is NULL.
   *
   * @param atLeast whether to reach is to be as large, and not as small
   */
  double neededScore(double value, boolean atLeast, double[] left, double[] lows, double[] highs) {
    // The input of the step in hand, times the sign, must be at least the limit.
    int sign = atLeast ? 1 : -1;
    double limit = sign * value;
    for (int at = steps.size() - 1; at >= 0; at--) {
      Step step = steps.get(at);
      double low = operand(step, left, lows);
      double high = operand(step, left, highs);
      if (!(limit > -LARGEST && low > -LARGEST && high < LARGEST)) {
        return Double.NaN;
      }
      limit = Math.min(limit, LARGEST);
      limit = undo(step, limit - ROUNDING * Math.abs(limit) - SMALLEST, sign, low, high);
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

  private static double undo(Step step, double limit, int sign, double low, double high) {
    return switch (step.kind()) {
      case ADD -> limit - (sign > 0 ? high : -low);
      case MULTIPLY -> limit / Math.abs(limit > 0 ? high : low);
      case ROUND -> limit - low;
      case EXP -> sign * Math.log(sign * limit);
      case LOG -> sign * Math.exp(sign * limit);
      case POWER ->
          sign * limit > 0 ? sign * Math.signum(low) * Math.pow(sign * limit, 1 / low) : Double.NaN;
      case OPAQUE -> Double.NaN;
    };
  }
}
