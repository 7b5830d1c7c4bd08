package io.arraylane.search;

import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;

/**
 * The right rows that stay in the second-level cache while the left rows pass, and their images.
 */
final class Strip {
  private static final int IMAGE_BYTES = 320 << 10;
  private static final int MAX_ROWS = 1024;

  // Narrower ranges of terms make for higher bars.
  private static final int MAX_ROWS_WITH_TERMS = 192;

  final int capacity;
  final int[] rows;
  final float[] norms;

  /** For each panel, what a product must reach to matter to each of its rows. */
  final float[][] bars;

  final Panels panels;
  int count;
  double[] lowTerms;
  double[] highTerms;

  private final ScoreBound bound;
  private final float[][] images = new float[Tiles.ROWS][];

  /** Without a bound, it holds no images. {@code rowBytes} is what a sieve keeps of a row, or 0. */
  Strip(ScoreBound bound, int rowBytes, Tiles tiles, boolean hasTerms) {
    this.bound = bound;
    int depth = bound == null ? 0 : bound.depth();
    int wanted =
        Math.min(
            IMAGE_BYTES / Math.max(1, rowBytes),
            hasTerms || rowBytes == 0 ? MAX_ROWS_WITH_TERMS : MAX_ROWS);
    bars = new float[Math.max(1, wanted / tiles.width())][tiles.width()];
    capacity = bars.length * tiles.width();
    rows = new int[capacity];
    norms = new float[capacity];
    panels = new Panels(tiles, depth);
    Arrays.setAll(images, unused -> bound == null ? null : bound.newImage());
  }

  /** Takes as many as fit of {@code chosen}, from {@code from}. */
  void load(SearchRows<?> source, int[] chosen, int from) {
    count = Math.min(capacity, chosen.length - from);
    System.arraycopy(chosen, from, rows, 0, count);
    lowTerms = source.terms(rows[0]).clone();
    highTerms = lowTerms.clone();
    for (int term = 0; term < lowTerms.length; term++) {
      for (int at = 1; at < count; at++) {
        lowTerms[term] = Math.min(lowTerms[term], source.terms(rows[at])[term]);
        highTerms[term] = Math.max(highTerms[term], source.terms(rows[at])[term]);
      }
    }
  }

  void project(EmbeddingBlock embeddings) {
    panels.clear();
    for (int from = 0; from < count; from += Tiles.ROWS) {
      int some = Math.min(Tiles.ROWS, count - from);
      bound.project(embeddings, rows, from, some, false, images);
      for (int r = 0; r < some; r++) {
        panels.add(images[r]);
        norms[from + r] = ScoreBound.norm(images[r]);
      }
    }
  }
}
