package io.arraylane.search;

/**
 * Chooses after how many elements a tile is first checked, which is known as early abandoning. If
 * only very near pairs are wanted, a quarter of the elements rules out nearly every tile. A tile
 * that passes the check is multiplied again in full, so a check that comes too early wastes time.
 *
 * <p>Now and then the filter probes a tile for the shortest prefix that rules it out. The choice is
 * the prefix that would have cost least on the recent probes.
 */
final class PrefixChooser {
  // A probe costs about three tiles. The interval is prime, so that probes fall on every panel.
  private static final int FIRST_INTERVAL = 31;
  private static final int INTERVAL = 509;
  private static final int FIRST_PROBES = 32;

  // How much of its weight a probe keeps at each later one.
  private static final double DECAY = 0.97;

  // A check takes as long as multiplying this many elements.
  private static final int CHECK_COST = 24;

  private final int[] prefixes;

  // For each prefix, the average cost of a recent tile, had it been checked there.
  private final double[] costs;

  private int chosen;
  private int probes;
  private int untilProbe = FIRST_INTERVAL;

  PrefixChooser(int[] prefixes) {
    this.prefixes = prefixes;
    costs = new double[prefixes.length];
    chosen = prefixes.length - 1;
  }

  /** An index into the prefixes. The last means that there is no early check. */
  int chosen() {
    return chosen;
  }

  /** Counts a tile, and tells whether to probe it. */
  boolean isProbeDue() {
    return prefixes.length > 1 && --untilProbe == 0;
  }

  /** Takes the index of the shortest prefix that ruled a tile out, or the last if none did. */
  void record(int shortest) {
    int last = prefixes.length - 1;
    chosen = last;
    for (int at = last; at >= 0; at--) {
      int cost = prefixes[at] + (at < shortest ? CHECK_COST + prefixes[last] : 0);
      costs[at] = DECAY * costs[at] + (1 - DECAY) * cost;
      chosen = costs[at] < costs[chosen] ? at : chosen;
    }
    probes = Math.min(FIRST_PROBES, probes + 1);
    untilProbe = probes < FIRST_PROBES ? FIRST_INTERVAL : INTERVAL;
  }
}
