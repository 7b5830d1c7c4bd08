package io.arraylane.join;

import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Cuts the buckets of a keyed join into tasks of about equal work. */
final class KeyedBlocks {
  private KeyedBlocks() {}

  /**
   * Light buckets go together. One that is more than a core's share, such as a huge key's, is cut
   * into slices of its left rows. The heaviest blocks come first, so that none starts last.
   *
   * @param leftBlocks how many blocks the left side would fill, if it were even
   */
  static List<Block> of(double[] leftShares, double[] rightShares, double leftBlocks, int cores) {
    double[] work = new double[leftShares.length];
    Arrays.setAll(work, bucket -> leftShares[bucket] * rightShares[bucket]);
    double fairShare = Arrays.stream(work).sum() / cores;
    Map<Block, Double> blocks = new LinkedHashMap<>();
    for (int from = 0, to; from < work.length; from = to) {
      double load = work[from];
      double rows = leftShares[from];
      for (to = from + 1; to < work.length; to++) {
        if ((cores > 1 && load + work[to] > fairShare / 2)
            || (rows + leftShares[to]) * leftBlocks > 1) {
          break;
        }
        load += work[to];
        rows += leftShares[to];
      }
      int slices = load > 1.2 * fairShare ? (int) Math.ceil(load / fairShare) : 1;
      for (int slice = 0; slice < slices; slice++) {
        blocks.put(new Block(from, to, slice, slices), load / slices);
      }
    }
    return blocks.keySet().stream().sorted(Comparator.comparing(blocks::get).reversed()).toList();
  }
}
