package io.arraylane.search;

import io.arraylane.kernel.Tiles;

/** Discards the pairs whose images show that they cannot matter. */
final class PairSieve<T> implements Sieve<T> {
  private static final float NEVER = Float.NaN;
  private static final float ALWAYS = Float.NEGATIVE_INFINITY;
  private static final int FLOATS_PER_CACHE_LINE = 16;

  private final ScoreBound bound;

  private final Tiles tiles;
  private final int width;
  private final Strip strip;
  private final Verdicts<T> verdicts;
  private final TopK<T> lefts;
  private final SearchStats stats;

  // Made when a row first needs one.
  private final float[][] leftImages;

  private final float[][] images = new float[Tiles.ROWS][];
  private final float[] rowBars = new float[Tiles.ROWS];
  private final int[] hits = new int[Tiles.ROWS];
  private final float[] products;

  private SearchRows<T> rights;
  private TopK<T> mirror;

  // Null unless exact scores can wait. They are one object where rows meet themselves.
  private final Deferred deferred;
  private Deferred mirrorDeferred;

  // Only so that the compiler keeps the loads that fetch an image.
  @SuppressWarnings("unused")
  private float fetched;

  PairSieve(
      ScoreBound bound,
      Tiles tiles,
      Strip strip,
      Verdicts<T> verdicts,
      TopK<T> lefts,
      SearchStats stats) {
    this.bound = bound;
    this.tiles = tiles;
    this.strip = strip;
    this.verdicts = verdicts;
    this.lefts = lefts;
    this.stats = stats;
    width = tiles.width();
    leftImages = new float[lefts.rows().count()][];
    products = new float[Tiles.ROWS * width];
    deferred =
        verdicts.allowDeferring() && !lefts.isDistinct() && !bound.basis().isRotated()
            ? new Deferred(
                lefts.rows().count(),
                verdicts.k(),
                (row, other) -> verdicts.offerAdmitted(lefts, row, rights, other))
            : null;
  }

  @Override
  public void settle() {
    if (deferred != null) {
      deferred.flush();
    }
    if (mirrorDeferred != null) {
      mirrorDeferred.flush();
      mirrorDeferred = null;
    }
  }

  @Override
  public void start(SearchRows<T> source, TopK<T> sourceSeeks) {
    rights = source;
    mirror = sourceSeeks;
    if (deferred != null && mirror != null && mirrorDeferred == null) {
      mirrorDeferred =
          mirror.equals(lefts)
              ? deferred
              : new Deferred(
                  rights.count(),
                  verdicts.k(),
                  (row, other) -> verdicts.offerAdmitted(mirror, row, lefts.rows(), other));
    }
    strip.project(rights.embeddings());
    for (int at = 0; at < strip.count; at++) {
      strip.bars[at / width][at % width] =
          Float.isNaN(strip.norms[at])
              ? ALWAYS
              : mirror == null ? NEVER : bar(mirror, mirrorDeferred, strip.rows[at]);
    }
  }

  @Override
  public void sift(int[] rows, int[] firsts, int count) {
    loadImages(rows, count);
    for (int r = 0; r < count; r++) {
      rowBars[r] = Float.isNaN(ScoreBound.norm(images[r])) ? ALWAYS : bar(lefts, deferred, rows[r]);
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
    } else {
      fetchImages();
    }
  }

  /** Loads that do not wait for each other bring the images from memory sooner than a tile's do. */
  private void fetchImages() {
    float sum = 0;
    for (int at = 0; at < images[0].length; at += FLOATS_PER_CACHE_LINE) {
      for (float[] image : images) {
        sum += image[at];
      }
    }
    fetched = sum;
  }

  private void examine(int r, int left, int panel, int lane) {
    stats.survivors++;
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
    float[] panelBars = strip.bars[panel];
    boolean mattersToLeft = merit >= rowBars[r];
    boolean mattersToRight =
        merit >= panelBars[lane] && !Verdicts.isOneRow(lefts, left, mirror, right);
    if (deferred == null) {
      if (mattersToLeft && verdicts.offer(lefts, left, rights, right)) {
        rowBars[r] = bar(lefts, null, left);
      }
      if (mattersToRight && verdicts.offer(mirror, right, lefts.rows(), left)) {
        panelBars[lane] = bar(mirror, null, right);
      }
      return;
    }
    float least = Math.nextDown((float) (merit - bound.excess(leftNorm, rightNorm)));
    if (mattersToLeft && verdicts.admits(lefts.rows(), left, rights, right)) {
      deferred.add(left, right, least, (float) merit);
      rowBars[r] = Math.max(rowBars[r], deferred.bar(left));
    }
    if (mattersToRight && verdicts.admits(rights, right, lefts.rows(), left)) {
      mirrorDeferred.add(right, left, least, (float) merit);
      panelBars[lane] = Math.max(panelBars[lane], mirrorDeferred.bar(right));
    }
  }

  private float bar(TopK<T> own, Deferred waiting, int row) {
    float bar =
        own.cutoffs().isSatisfied(row) ? NEVER : bound.bar(verdicts.neededScore(own, row, strip));
    return waiting == null ? bar : Math.max(bar, waiting.bar(row));
  }
}
