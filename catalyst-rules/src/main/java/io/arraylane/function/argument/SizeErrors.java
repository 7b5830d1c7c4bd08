package io.arraylane.function.argument;

/** The words of the errors about sizes, at analysis and at a row alike. */
public final class SizeErrors {
  private SizeErrors() {}

  public static String differ(int left, int right) {
    return "sizes differ (left is %d, right is %d)".formatted(left, right);
  }

  public static String ragged(int one, int other) {
    return "has lists of sizes %d and %d".formatted(Math.min(one, other), Math.max(one, other));
  }

  /** For a size that a function took from an argument. */
  public static String isNotAsDeclared(int expected, int found) {
    return isNot(expected, found)
        + ". The argument's type declares that size, from a cast or a table's column";
  }

  public static String isNot(int expected, int found) {
    return "expected size %d, but found size %d".formatted(expected, found);
  }
}
