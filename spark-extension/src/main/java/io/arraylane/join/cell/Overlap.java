package io.arraylane.join.cell;

import io.arraylane.index.Probes;
import java.io.Serializable;
import java.util.Arrays;

/**
 * Which cells a row lies in: its nearest, and its n-th nearest if the boundary with that cell is at
 * most radius / n from the row. So a row deep inside a cell lies in one, and a row between several
 * lies in a few. With the same radius for every boundary, real embeddings needed twice the copies.
 *
 * <p>A row that is far from all centroids has far neighbours too, which lie in more cells. Such
 * rows are few, so a larger radius for them alone costs little.
 *
 * @param isRelative whether the radius is a share of the row's distance to its nearest centroid.
 *     Under a threshold it is not, as the distance that matters is the same for all rows
 * @param farDistance a row is far if its nearest centroid is farther than this
 * @param farFactor what the radius of a far row is multiplied by
 * @param leftShare the share of the radius that left rows get. It is less than 1 for the larger
 *     side, whose copies cost more
 * @param maxCells the most cells that a row lies in
 */
record Overlap(
    float radius,
    boolean isRelative,
    float farDistance,
    float farFactor,
    float leftShare,
    float rightShare,
    int maxCells)
    implements Serializable {
  // A row finds most of its matches in its nearest region, so its other copies need fewer cells.
  private static final float SECONDARY_SHARE = 0.5f;

  /** One that is yet to be calibrated. */
  static Overlap of(boolean isRelative, float leftShare, float rightShare, int maxCells) {
    return new Overlap(0, isRelative, Float.POSITIVE_INFINITY, 1, leftShare, rightShare, maxCells);
  }

  Overlap withRadius(float other) {
    return new Overlap(other, isRelative, farDistance, farFactor, leftShare, rightShare, maxCells);
  }

  Overlap withFarRows(float distance, float factor) {
    return new Overlap(radius, isRelative, distance, factor, leftShare, rightShare, maxCells);
  }

  /** The least radius at which the row lies in the cell of this probe. */
  float radiusFor(Probes probes, int probe, boolean isLeft, boolean isSecondary) {
    float wall = probes.walls()[probe];
    return wall == 0
        ? 0
        : (probe + 1)
            * wall
            / (isLeft ? leftShare : rightShare)
            / (isSecondary ? SECONDARY_SHARE : 1)
            / (isRelative ? probes.distance() : 1)
            / (probes.distance() > farDistance ? farFactor : 1);
  }

  /** In ascending order. */
  int[] cells(Probes probes, boolean isLeft, boolean isSecondary) {
    int count = 1;
    while (count < probes.cells().length
        && radiusFor(probes, count, isLeft, isSecondary) <= radius) {
      count++;
    }
    int[] cells = Arrays.copyOf(probes.cells(), count);
    Arrays.sort(cells);
    return cells;
  }
}
