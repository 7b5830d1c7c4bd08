package io.arraylane.index;

import java.util.Arrays;

/**
 * The rows that may be among one query's nearest, given that each estimated distance may be off by
 * its margin. Where the codes tell the nearest rows apart, they are hardly more than were wanted.
 */
public final class Candidates {
  /** In place of the address of a row that may not be a match, such as one that a filter drops. */
  public static final long EXCLUDED = -1;

  /** For a search of all rows within a radius. */
  public static final int ALL = Integer.MAX_VALUE;

  private static final int MOST_WITHIN_RADIUS = 1024;

  final float[] point;
  private final int wanted;
  private final int most;
  private final float radius;

  private float[] lows = new float[0];
  private float[] highs = new float[0];
  private long[] addresses = new long[0];
  private int count;
  private boolean isTrimmed = true;
  private float bound;
  private int rank;

  // The least distance at which a row was dropped for lack of room.
  private float overflow = Float.POSITIVE_INFINITY;

  /** For the {@code wanted} nearest rows within the radius, which may be infinite. */
  public Candidates(float[] point, int wanted, double radius) {
    this.point = point;
    this.wanted = wanted;
    this.radius = (float) radius;
    most = mostFor(wanted);
    bound = this.radius;
  }

  /** No query has more candidates than this. */
  public static int mostFor(int wanted) {
    return wanted == ALL ? MOST_WITHIN_RADIUS : 4 * wanted + 128;
  }

  /** No row beyond this distance is wanted. It only falls. */
  float bound() {
    return bound;
  }

  void offer(float distance, float margin, long address) {
    if (distance - margin > bound) {
      return;
    }
    if (count == lows.length) {
      trim();
      int capacity = Math.max(32, 2 * count);
      if (capacity > lows.length) {
        lows = Arrays.copyOf(lows, capacity);
        highs = Arrays.copyOf(highs, capacity);
        addresses = Arrays.copyOf(addresses, capacity);
      }
    }
    lows[count] = Math.max(0, distance - margin);
    highs[count] = distance + margin;
    addresses[count++] = address;
    isTrimmed = false;
  }

  /** About how many rows lie within the bound, excluded ones too. */
  int rank() {
    trim();
    return rank;
  }

  /** Whether more rows could be the nearest than there was room for. */
  public boolean overflowed() {
    trim();
    return overflow <= bound && overflow < Float.POSITIVE_INFINITY;
  }

  /** Whether rows within the radius were left out, since enough others were nearer. */
  public boolean isPartial() {
    trim();
    return bound < radius;
  }

  /** The nearest first. */
  public long[] addresses() {
    trim();
    return Arrays.stream(addresses, 0, count).filter(address -> address != EXCLUDED).toArray();
  }

  /** Those of {@link #addresses}, less their margins, if no row was excluded. */
  float[] distances() {
    trim();
    return Arrays.copyOf(lows, count);
  }

  /** Lowers the bound, drops the rows beyond it, and sorts the rest. */
  void trim() {
    if (isTrimmed) {
      return;
    }
    isTrimmed = true;
    lowerBound();
    long[] order = new long[count];
    Arrays.setAll(order, at -> SmallestKeys.key(lows[at], at));
    Arrays.sort(order);
    float[] oldHighs = Arrays.copyOf(highs, count);
    long[] oldAddresses = Arrays.copyOf(addresses, count);
    int kept = 0;
    int excluded = 0;
    int copies = 0;
    float lastHigh = -1;
    count = 0;
    rank = 0;
    for (long key : order) {
      float low = SmallestKeys.value(key);
      int at = SmallestKeys.number(key);
      if (low > bound) {
        break;
      } else if (oldAddresses[at] == EXCLUDED) {
        if (++excluded > 2 * ProbeLimits.MAX_RANK) {
          continue;
        }
      } else {
        // Equal estimates come from copies of one vector, of which any will do.
        copies = oldHighs[at] == lastHigh ? copies + 1 : 0;
        lastHigh = oldHighs[at];
        if (copies >= wanted) {
          continue;
        } else if (++kept > most) {
          overflow = Math.min(overflow, low);
          break;
        }
      }
      rank += oldHighs[at] <= bound ? 1 : 0;
      lows[count] = low;
      highs[count] = oldHighs[at];
      addresses[count++] = oldAddresses[at];
    }
  }

  private void lowerBound() {
    if (count >= wanted) {
      float[] sorted = new float[count];
      for (int at = 0; at < count; at++) {
        sorted[at] = addresses[at] == EXCLUDED ? Float.POSITIVE_INFINITY : highs[at];
      }
      Arrays.sort(sorted);
      bound = Math.min(bound, sorted[wanted - 1]);
    }
  }
}
