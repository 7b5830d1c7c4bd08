package io.arraylane.search;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.Buffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Discards the pairs of two blocks that cannot reach their left row's bar. What it cannot bound, it
 * lets through: a NULL, NaN, a wrong size, a value beyond the range of the tiles.
 */
final class PairSieve {
  // Up to here a tile is mostly padding, and scoring each pair is quicker.
  private static final int FEW_LEFT_ROWS = 2;
  private static final float NEVER = Float.NaN;

  /** Takes the pairs that pass, and may raise a bar meanwhile. */
  interface Receiver {
    void receive(int left, int right);
  }

  /** As many left rows as a tile is wide. */
  @SuppressWarnings("ArrayRecordComponent") // Scratch memory, never compared.
  private record Panel(float[] elements, float[] slopes, float[] bars, double[] offsets) {}

  private final Tiles tiles;
  private final int width;
  private final EmbeddingBlock lefts;
  private final boolean dropsNulls;
  private final ScoreBound embedding;
  private final int size;
  private final Panel[] panels;
  private final Buffer rowBuffer = new Buffer();
  private final Buffer normBuffer = new Buffer();
  private final Buffer offsetBuffer = new Buffer();
  private final Buffer productBuffer = new Buffer();

  private float[] rows;
  private float[] norms;
  private float[] offsets;
  private int count;

  PairSieve(Measure measure, Ranking ranking, EmbeddingBlock lefts) {
    this.lefts = lefts;
    tiles = measure.kernels().tiles();
    width = tiles.width();
    dropsNulls = ranking.nulls() == Ranking.Nulls.DROPPED;
    size =
        lefts.count() <= FEW_LEFT_ROWS || measure.metric().bound().isEmpty()
            ? 0
            : commonSize(measure.requiredSize());
    embedding =
        size == 0
            ? null
            : new ScoreBound(
                measure.metric(),
                ranking.largestFirst(),
                lefts,
                size,
                measure.scorer().relativeError(size),
                measure.kernels().reductions());
    panels = new Panel[(lefts.count() + width - 1) / width];
    Arrays.setAll(panels, this::newPanel);
  }

  /** The size of the left vectors, or 0 where it is no use: absent, wrong or mixed. */
  private int commonSize(int requiredSize) {
    int[] sizes =
        IntStream.range(0, lefts.count()).filter(lefts::isComplete).map(lefts::size).toArray();
    if (sizes.length == 0 || Arrays.stream(sizes).anyMatch(other -> other != sizes[0])) {
      return 0;
    }
    return requiredSize == EmbeddingCalculator.ANY_SIZE || requiredSize == sizes[0] ? sizes[0] : 0;
  }

  private Panel newPanel(int index) {
    Panel panel =
        new Panel(new float[size * width], new float[width], new float[width], new double[width]);
    for (int lane = 0; lane < width; lane++) {
      int left = index * width + lane;
      boolean absent = left >= lefts.count() || (dropsNulls && lefts.isNull(left));
      panel.bars()[lane] = absent ? NEVER : Float.NEGATIVE_INFINITY;
      panel.offsets()[lane] = Double.NaN;
      if (!absent && embedding != null && embedding.embed(lefts, left, true)) {
        Tiles.interleave(embedding.vector(), size, panel.elements(), lane, width);
        panel.slopes()[lane] = (float) embedding.slope();
        panel.offsets()[lane] = embedding.offset();
      }
    }
    return panel;
  }

  int panelCount() {
    return panels.length;
  }

  /** How many left rows a panel holds. */
  int leftCount(int panel) {
    return Math.min(width, lefts.count() - panel * width);
  }

  /** How many right rows of the common size fill {@code bytes}, in whole tiles. */
  int rightRowsIn(int bytes) {
    return Tiles.padded(Math.max(1, bytes / Math.max(1, size) / Float.BYTES));
  }

  /** From now on, discards this left row's pairs that certainly score worse than {@code score}. */
  void raiseBar(int left, double score) {
    Panel panel = panels[left / width];
    int lane = left % width;
    if (!Double.isNaN(panel.offsets()[lane])) {
      float bar = Math.nextDown((float) (embedding.merit(score) - panel.offsets()[lane]));
      panel.bars()[lane] = Math.max(panel.bars()[lane], bar);
    }
  }

  void load(EmbeddingBlock rights) {
    count = rights.count();
    rows = rowBuffer.floats(Tiles.padded(count) * size);
    norms = normBuffer.floats(count);
    offsets = offsetBuffer.floats(count);
    for (int row = 0; row < count; row++) {
      boolean embedded = embedding != null && embedding.embed(rights, row, false);
      if (embedding != null) {
        Tiles.interleave(embedding.vector(), size, rows, row, Tiles.ROWS);
      }
      float unbounded = dropsNulls && rights.isNull(row) ? NEVER : Float.POSITIVE_INFINITY;
      norms[row] = embedded ? (float) embedding.norm() : 0;
      offsets[row] = embedded ? (float) embedding.offset() : unbounded;
    }
  }

  /** Meets one panel with the right rows last loaded. */
  void sift(int index, Receiver receiver) {
    float[] slopes = panels[index].slopes();
    float[] bars = panels[index].bars();
    float[] products = productBuffer.floats(Tiles.padded(count) * width);
    tiles.multiply(panels[index].elements(), rows, count, size, products);
    int row = tiles.nextReaching(products, slopes, bars, norms, offsets, 0, count);
    while (row < count) {
      for (int lane = 0; lane < width; lane++) {
        float product = products[row * width + lane];
        if (Tiles.reaches(product, slopes[lane], norms[row], offsets[row], bars[lane])) {
          receiver.receive(index * width + lane, row);
        }
      }
      row = tiles.nextReaching(products, slopes, bars, norms, offsets, row + 1, count);
    }
  }
}
