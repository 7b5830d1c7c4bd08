package io.arraylane.join.run;

import java.util.Locale;

/** The descriptions of a join's jobs in Spark's UI. */
public final class Progress {
  private Progress() {}

  public static String of(String phase) {
    return "Arraylane join: " + phase;
  }

  public static String of(String phase, double pairs) {
    return String.format(Locale.ROOT, "%s, about %,.0f pairs", of(phase), pairs);
  }
}
