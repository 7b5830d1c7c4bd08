package io.arraylane.cluster;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Which cells a point probes. A cell's <i>remoteness</i> is its rank among the point's cells, times
 * the gap between its merit and the best. A point deep in one cell so probes few, and one between
 * many probes more, which takes fewer pairs for a recall than the same number for all.
 *
 * @param reach the greatest remoteness that is probed
 * @param most how many cells a point probes at most, however alike they are
 */
public record Probing(float reach, int most) implements Serializable {
  private static final int LIKELY_PROBES = 32;

  /** Turns merits into gaps, in place. */
  public static void toGaps(float[] merits, float scale) {
    float best = merits[0];
    for (float merit : merits) {
      if (merit > best) {
        best = merit;
      }
    }
    for (int cell = 0; cell < merits.length; cell++) {
      merits[cell] = (best - merits[cell]) * scale;
    }
  }

  public static float remoteness(float[] gaps, int cell) {
    int rank = 1;
    for (int other = 0; other < gaps.length; other++) {
      rank += gaps[other] < gaps[cell] || (gaps[other] == gaps[cell] && other < cell) ? 1 : 0;
    }
    return rank * gaps[cell];
  }

  /** The nearest first. {@code room} is working memory, as long as the gaps. */
  public int[] cells(float[] gaps, long[] room) {
    // Only the cells that could be probed at some rank need sorting, if that many could.
    for (int rank = LIKELY_PROBES; ; rank /= 2) {
      int found = 0;
      for (int cell = 0; cell < gaps.length; cell++) {
        // A gap is not negative, so its bits sort as it does.
        room[found] = (long) Float.floatToRawIntBits(gaps[cell]) << Integer.SIZE | cell;
        found += rank * gaps[cell] <= reach ? 1 : 0;
      }
      if (found >= rank || rank == 1) {
        Arrays.sort(room, 0, found);
        int count = 1;
        while (count < Math.min(found, most) && (count + 1) * gaps[(int) room[count]] <= reach) {
          count++;
        }
        int[] cells = new int[count];
        Arrays.setAll(cells, at -> (int) room[at]);
        return cells;
      }
    }
  }
}
