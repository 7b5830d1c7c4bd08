package io.arraylane.benchmark;

import io.arraylane.benchmark.Comparison.Time;

/**
 * The seconds that Spark takes for {@code sum(id)} on a table. Any scan of that table pays as much
 * for planning, listing files and starting tasks.
 *
 * @param first in a fresh JVM
 */
record Floor(double first, double best) {
  private static final double FIRST_RUN_GOAL = 1.3;
  private static final double READ_GOAL = 1.5;
  // On a tiny table, noise can put a scan below its floor.
  private static final double LEAST_SECONDS = 0.001;

  /** What a warm scan of so many seconds takes beyond the floor. */
  double above(double seconds) {
    return Math.max(LEAST_SECONDS, seconds - best);
  }

  /** A scan's first run beside Spark's. */
  Comparison firstRun(Comparison scan) {
    return against(scan, "first run", scan.first(), "Spark's first sum(id)", first, FIRST_RUN_GOAL);
  }

  /** What a warm scan takes beyond the floor, beside the time for reading its bytes. */
  Comparison aboveFloor(Comparison read) {
    return against(
        read,
        "above the floor",
        above(read.ours().seconds()),
        read.peer(),
        read.theirs().seconds(),
        READ_GOAL);
  }

  private static Comparison against(
      Comparison scan, String part, double ours, String peer, double theirs, double most) {
    return new Comparison(
        scan.workload() + ", " + part,
        new Time(ours, 1),
        scan.first(),
        peer,
        new Time(theirs, 1),
        1 / most,
        Report.format("%.2f times as long; the goal is at most %.1f", ours / theirs, most));
  }

  @Override
  public String toString() {
    return Report.format("Spark's sum(id): %.3f s, and %.3f s at first", best, first);
  }
}
