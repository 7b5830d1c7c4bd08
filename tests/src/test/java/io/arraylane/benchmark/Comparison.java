package io.arraylane.benchmark;

/**
 * A line of the report: Arraylane beside one peer.
 *
 * @param first the seconds of Arraylane's first run, in a fresh JVM
 * @param goal how many times as fast Arraylane is meant to be, or 0
 */
record Comparison(
    String workload, Time ours, double first, String peer, Time theirs, double goal, String note) {
  /**
   * @param work what the seconds are divided by, where engines get jobs of different sizes; else 1
   */
  record Time(double seconds, double work) {
    @Override
    public String toString() {
      return work == 1
          ? Report.format("%.3f s", seconds)
          : Report.format("%.2f M pairs/s", work / seconds / 1e6);
    }
  }

  static final String HEADING =
      """
      | Workload | Arraylane | First run | Peer | Its time | Ratio | Goal | Notes |
      |---|--:|--:|---|--:|--:|---|---|
      """;

  double ratio() {
    return theirs.seconds / theirs.work / (ours.seconds / ours.work);
  }

  static String verdict(boolean met) {
    return met ? "met" : "**short**";
  }

  @Override
  public String toString() {
    return Report.format(
        "| %s | %s | %s | %s | %s | %.2fx | %s | %s |",
        workload,
        ours,
        new Time(first, ours.work),
        peer,
        theirs,
        ratio(),
        goal == 0 ? "" : Report.format("%.2fx, %s", goal, verdict(ratio() >= goal)),
        note);
  }
}
