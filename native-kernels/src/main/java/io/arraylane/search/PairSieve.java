package io.arraylane.search;

import io.arraylane.kernel.Tiles;

/**
 * Meets a few left rows with a strip of right rows, and discards the pairs whose images show that
 * they cannot matter. What it cannot bound, it lets through to the {@link Verdicts}.
 */
final class PairSieve<T> {
  private static final float NEVER = Float.NaN;
  private static final float ALWAYS = Float.NEGATIVE_INFINITY;

  final ScoreBound bound;

  private final Tiles tiles;
  private final int width;
  private final Strip strip;
  private final Verdicts<T> verdicts;
  private final Shortlist<T> lefts;
  private final Tally tally;

  // Made when a row first needs one.
  private final float[][] leftImages;

  private final float[][] images = new float[Tiles.ROWS][];
  private final float[] rowBars = new float[Tiles.ROWS];
  private final int[] hits = new int[Tiles.ROWS];
  private final float[] products;

  private SearchRows<T> rights;
  private Shortlist<T> mirror;

  PairSieve(
      ScoreBound bound,
      Tiles tiles,
      Strip strip,
      Verdicts<T> verdicts,
      Shortlist<T> lefts,
      Tally tally) {
    this.bound = bound;
    this.tiles = tiles;
    this.strip = strip;
    this.verdicts = verdicts;
    this.lefts = lefts;
    this.tally = tally;
    width = tiles.width();
    leftImages = new float[lefts.rows().count()][];
    products = new float[Tiles.ROWS * width];
  }

  /** Starts on the strip, which has been loaded from {@code source}. */
  void start(SearchRows<T> source, Shortlist<T> sourceSeeks) {
    rights = source;
    mirror = sourceSeeks;
    strip.project(rights.embeddings());
    for (int at = 0; at < strip.count; at++) {
      strip.bars[at / width][at % width] =
          Float.isNaN(strip.norms[at])
              ? ALWAYS
              : mirror == null ? NEVER : bar(mirror, strip.rows[at]);
    }
  }

  /** Left row {@code rows[r]} meets the strip's rows from {@code firsts[r]} on. */
  void sift(int[] rows, int[] firsts, int count) {
    loadImages(rows, count);
    for (int r = 0; r < count; r++) {
      rowBars[r] = Float.isNaN(ScoreBound.norm(images[r])) ? ALWAYS : bar(lefts, rows[r]);
    }
    for (int panel = firsts[0] / width; panel < strip.panels.panelCount(); panel++) {
      tiles.multiply(strip.panels.panel(panel), images, bound.depth(), products);
      if (tiles.findReaching(products, rowBars, strip.bars[panel], hits)) {
        for (int r = 0; r < count; r++) {
          for (int lanes = hits[r]; lanes != 0; lanes &= lanes - 1) {
            int lane = Integer.numberOfTrailingZeros(lanes);
            if (panel * width + lane >= firsts[r]) {
              examine(r, rows[r], panel, lane);
            }
          }
        }
      }
    }
  }

  private void loadImages(int[] rows, int count) {
    boolean areMade = true;
    for (int r = 0; r < Tiles.ROWS; r++) {
      int row = rows[Math.min(r, count - 1)];
      if (leftImages[row] == null) {
        leftImages[row] = bound.newImage();
        areMade = false;
      }
      images[r] = leftImages[row];
    }
    if (!areMade) {
      bound.project(lefts.rows().embeddings(), rows, 0, count, true, images);
    }
  }

  private void examine(int r, int left, int panel, int lane) {
    tally.survivors++;
    int right = strip.rows[panel * width + lane];
    float leftNorm = ScoreBound.norm(images[r]);
    float rightNorm = strip.norms[panel * width + lane];
    if (Float.isNaN(leftNorm) || Float.isNaN(rightNorm)) {
      verdicts.offerBothWays(lefts, left, rights, mirror, right);
      return;
    }
    double merit = products[r * width + lane];
    if (bound.basis().isRotated()
        && lefts.rows().embeddings().values(left) instanceof float[] a
        && rights.embeddings().values(right) instanceof float[] b) {
      merit = bound.refine(a, leftNorm, b, rightNorm);
    }
    if (merit >= rowBars[r] && verdicts.offer(lefts, left, rights, right)) {
      rowBars[r] = bar(lefts, left);
    }
    float[] panelBars = strip.bars[panel];
    if (merit >= panelBars[lane] && verdicts.offerMirrored(lefts, left, mirror, right)) {
      panelBars[lane] = bar(mirror, right);
    }
  }

  private float bar(Shortlist<T> own, int row) {
    return own.cutoffs().isSatisfied(row)
        ? NEVER
        : bound.bar(verdicts.neededScore(own, row, strip));
  }
}
