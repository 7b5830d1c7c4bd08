package io.arraylane.join.cell;

import io.arraylane.index.Probes;
import java.io.Serializable;
import java.util.Arrays;

/**
 * Which cells a row lies in: its nearest, and its n-th nearest if the boundary with that cell is at
 * most radius / n from the row. So a row deep inside a cell lies in one, and a row between several
 * lies in a few. With the same radius for every boundary, real embeddings needed twice the copies.
 *
 * @param isRelative whether the radius is a share of the row's distance to its nearest centroid. A
 *     row far from all centroids has far neighbours too. Under a threshold, the distance that
 *     matters is the same for all rows
 * @param leftShare the share of the radius that left rows get. It is less than 1 for the larger
 *     side, whose copies cost more
 * @param maxCells the most cells that a row lies in
 */
record Overlap(float radius, boolean isRelative, float leftShare, float rightShare, int maxCells)
    implements Serializable {
  Overlap withRadius(float other) {
    return new Overlap(other, isRelative, leftShare, rightShare, maxCells);
  }

  /** The least radius at which the row lies in the cell of this probe. */
  float radiusFor(Probes probes, int probe, boolean isLeft) {
    float wall = probes.walls()[probe];
    return wall == 0
        ? 0
        : (probe + 1)
            * wall
            / (isLeft ? leftShare : rightShare)
            / (isRelative ? probes.distance() : 1);
  }

  /** In ascending order. */
  int[] cells(Probes probes, boolean isLeft) {
    int count = 1;
    while (count < probes.cells().length && radiusFor(probes, count, isLeft) <= radius) {
      count++;
    }
    int[] cells = Arrays.copyOf(probes.cells(), count);
    Arrays.sort(cells);
    return cells;
  }
}
