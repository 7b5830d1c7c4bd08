package io.arraylane.function;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Shortens the long constant vectors in a column's name or a plan. */
final class ShortText {
  private static final Pattern NUMBERS = Pattern.compile("\\d[-\\d.eE, \\[\\]]{150,}\\d");
  private static final int SHOWN = 3;

  private ShortText() {}

  /** A hash tells two vectors apart, so that their columns have different names. */
  static String of(String text) {
    return NUMBERS
        .matcher(text)
        .replaceAll(
            run -> {
              String[] numbers = run.group().split(",", -1);
              return numbers.length <= 2 * SHOWN
                  ? run.group()
                  : "%s, ... %d more #%08x,%s"
                      .formatted(
                          String.join(",", Arrays.copyOf(numbers, SHOWN)),
                          numbers.length - SHOWN - 1,
                          run.group().hashCode(),
                          numbers[numbers.length - 1]);
            });
  }
}
