package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the nearest few centroids of each point of a batch. Call {@link #start}, then {@link #scan}
 * for each range of centroids, and then read the results. These depend neither on the order of the
 * scans nor on the other points. Not for use by two threads.
 *
 * <p>The tile kernel gives a squared distance as a difference of large numbers, so its error grows
 * with the point's distance from the origin. Wherever that error could matter, the distance is
 * computed again from the differences of the elements.
 */
public final class CentroidSearch {
  // So many bytes of centroids stay in the second-level cache while the points pass.
  private static final int CACHED_BYTES = 192 << 10;

  // An estimate is good enough to rank by if it is this many times its greatest possible error.
  private static final int TRUSTED = 128;

  private final float[][] centroids;
  private final int size;
  private final Tiles tiles;
  private final Reductions sums;
  private final float relativeError;
  private final float[][] tileRows = new float[Tiles.ROWS][];
  private final float[] products;
  private final float[] rowThresholds = new float[Tiles.ROWS];
  private final float[] noThresholds;
  private final int[] hits = new int[Tiles.ROWS];
  private final SmallestKeys candidates = new SmallestKeys();

  private float[][] points = {};
  private int most;
  private long pairs;

  // For each point. A centroid whose product is below the threshold cannot be among the nearest.
  private float[] squaredNorms = {};
  private float[] thresholds = {};
  private int[] nearest = {};
  private float[] nearestEstimates = {};

  public CentroidSearch(float[][] centroids, Kernels kernels) {
    this.centroids = centroids;
    size = centroids[0].length - 1;
    tiles = kernels.tiles();
    sums = kernels.reductions();
    // The extra terms cover the rounding of the two squared norms.
    relativeError = (float) (5 * Tiles.relativeError(size + 8));
    products = new float[Tiles.ROWS * tiles.width()];
    noThresholds = new float[tiles.width()];
    Arrays.fill(noThresholds, Float.NaN);
  }

  /** Begins a search for the {@code most} nearest centroids of each of these points. */
  public void start(List<float[]> batch, int most) {
    this.most = most;
    points = batch.toArray(float[][]::new);
    squaredNorms = new float[points.length];
    thresholds = new float[points.length];
    nearest = new int[points.length];
    nearestEstimates = new float[points.length];
    for (int at = 0; at < points.length; at++) {
      squaredNorms[at] = (float) sums.dot(points[at], 0, points[at], 0, size);
    }
    Arrays.fill(thresholds, Float.NEGATIVE_INFINITY);
    Arrays.fill(nearest, -1);
    candidates.reset(most == 1 ? 0 : points.length, most);
  }

  /** Scores every point against these centroids. */
  public void scan(CentroidPanels range) {
    scan(range, IntStream.range(0, points.length).toArray(), 0, points.length);
  }

  /**
   * Scores each point against some of these ranges. It goes range by range, so that each is read
   * once.
   *
   * @param ranges null where there is nothing to scan
   * @param wanted for each point, the numbers of its ranges
   */
  public void scan(List<CentroidPanels> ranges, int[][] wanted) {
    int[] rangeOfVisit = new int[Arrays.stream(wanted).mapToInt(own -> own.length).sum()];
    int[] pointOfVisit = new int[rangeOfVisit.length];
    for (int point = 0, visit = 0; point < wanted.length; point++) {
      for (int range : wanted[point]) {
        rangeOfVisit[visit] = range;
        pointOfVisit[visit++] = point;
      }
    }
    Buckets visits = Buckets.of(rangeOfVisit, ranges.size());
    int[] visitors = Arrays.stream(visits.members()).map(visit -> pointOfVisit[visit]).toArray();
    for (int range = 0; range < ranges.size(); range++) {
      if (ranges.get(range) != null) {
        scan(ranges.get(range), visitors, visits.start(range), visits.end(range));
      }
    }
  }

  /** Scores the points numbered {@code chosen[from]} to {@code chosen[to - 1]}. */
  private void scan(CentroidPanels range, int[] chosen, int from, int to) {
    Panels panels = range.panels;
    int width = tiles.width();
    int cached = Math.max(1, CACHED_BYTES / Float.BYTES / (size + 1) / width);
    for (int start = 0; start < panels.panelCount(); start += cached) {
      int end = Math.min(start + cached, panels.panelCount());
      for (int first = from; first < to; first += Tiles.ROWS) {
        int count = Math.min(Tiles.ROWS, to - first);
        for (int r = 0; r < Tiles.ROWS; r++) {
          tileRows[r] = points[chosen[first + Math.min(r, count - 1)]];
          rowThresholds[r] = r < count ? thresholds[chosen[first + r]] : Float.NaN;
        }
        for (int panel = start; panel < end; panel++) {
          tiles.multiply(panels.panel(panel), tileRows, size + 1, products);
          if (tiles.findReaching(products, rowThresholds, noThresholds, hits)) {
            for (int r = 0; r < count; r++) {
              if (hits[r] != 0) {
                offerHits(r, chosen[first + r], range.first + panel * width);
              }
            }
          }
        }
      }
    }
    pairs += (long) (to - from) * panels.panelCount() * width;
  }

  private void offerHits(int row, int point, int firstCentroid) {
    int start = row * tiles.width();
    float squaredNorm = squaredNorms[point];
    for (int lanes = hits[row]; lanes != 0; lanes &= lanes - 1) {
      int lane = Integer.numberOfTrailingZeros(lanes);
      int centroid = firstCentroid + lane;
      float estimate = Math.max(0, squaredNorm - 2 * products[start + lane]);
      float error = error(point, estimate);
      if (nearest[point] < 0 || isNearer(point, centroid, estimate, error)) {
        nearest[point] = centroid;
        nearestEstimates[point] = estimate;
      }
      if (most > 1) {
        float square =
            estimate > TRUSTED * error ? estimate : (float) squaredDistance(point, centroid);
        candidates.add(point, SmallestKeys.key(square, centroid));
      }
    }
    float limit = most == 1 ? nearestEstimates[point] : candidates.limit(point);
    thresholds[point] = (squaredNorm - limit - 3 * error(point, limit)) / 2;
    rowThresholds[row] = thresholds[point];
  }

  private boolean isNearer(int point, int centroid, float estimate, float error) {
    float best = nearestEstimates[point];
    if (Math.abs(estimate - best) > error + error(point, best)) {
      return estimate < best;
    }
    double gap = squaredDistance(point, centroid) - squaredDistance(point, nearest[point]);
    return gap < 0 || (gap == 0 && centroid < nearest[point]);
  }

  /**
   * The most by which an estimate of d² is off. The kernel's terms add up to at most (|p| + |c|)²,
   * and as |c| is at most |p| + d, that is at most 5 (|p|² + d²).
   */
  private float error(int point, float estimate) {
    return relativeError * (squaredNorms[point] + estimate) + Float.MIN_NORMAL;
  }

  /** The nearest centroid that was scanned, or -1. Of two that are equally near, the first. */
  public int nearest(int point) {
    return nearest[point];
  }

  /** The squared distance, to the precision of a float. */
  public double squaredDistance(int point, int centroid) {
    return sums.squaredDistance(points[point], 0, centroids[centroid], 0, size);
  }

  /**
   * Writes the point's nearest centroids and their squared distances, and returns their number. The
   * nearest is first. The others are in no order, and their distances are right to within 1%.
   */
  public int nearest(int point, int[] found, float[] squares) {
    found[0] = nearest[point];
    squares[0] = (float) squaredDistance(point, found[0]);
    if (most == 1) {
      return 1;
    }
    int count = 1;
    int kept = candidates.trim(point);
    for (int at = 0; at < kept && count < most; at++) {
      long key = candidates.get(point, at);
      if (SmallestKeys.number(key) != found[0]) {
        found[count] = SmallestKeys.number(key);
        squares[count++] = SmallestKeys.value(key);
      }
    }
    return count;
  }

  /** How many pairs of a point and a centroid the tile kernel has scored. */
  public long pairs() {
    return pairs;
  }
}
