package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.Tiles;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Estimates the distances from queries to the entries of a cell, and offers the near ones to each
 * query's {@link Candidates}. Entries are decoded once for all the queries, and scored by the tile
 * kernel. Not for use by two threads.
 *
 * <p>For a query at u from the centroid and a row at r, whose codes stand for s, the squared
 * distance is about |u|² + |r|² - 2 u·s. The distance is then off by about |s - r| over the root of
 * the dimensions.
 */
public final class CodeScanner {
  // So many decoded rows stay in the second-level cache while the queries pass.
  private static final int CHUNK = 16 * Tiles.ROWS;

  // What FLOAT arithmetic adds to the error, as shares of the residual's and the centroid's length.
  private static final float RESIDUAL_ROUNDING = 1e-3f;
  private static final float CENTROID_ROUNDING = 1e-6f;

  private final int size;
  private final float deviations;
  private final Quantizer quantizer;
  private final Tiles tiles;
  private final Reductions sums;
  private final Panels panels;
  private final float[][] rows;
  private final float[] margins = new float[CHUNK];
  private final long[] addresses = new long[CHUNK];
  private final float[][] tileRows = new float[Tiles.ROWS][];
  private final float[] products;
  private final float[] thresholds;
  private final float[] noThresholds = new float[Tiles.ROWS];
  private final int[] hits = new int[Tiles.ROWS];

  private List<Candidates> queries = List.of();
  private float[] squares = {};
  private float centroidRounding;
  private long pairs;

  /** A candidate's margin is so many standard deviations of its estimate. */
  public CodeScanner(int dimensions, double deviations, Kernels kernels) {
    size = dimensions;
    this.deviations = (float) deviations;
    quantizer = new Quantizer(dimensions, kernels);
    tiles = kernels.tiles();
    sums = kernels.reductions();
    panels = new Panels(tiles, size + 1);
    rows = new float[CHUNK][size + 1];
    products = new float[Tiles.ROWS * tiles.width()];
    thresholds = new float[tiles.width()];
    Arrays.fill(noThresholds, Float.NaN);
  }

  /** Begins a cell, which these queries search. */
  public void start(float[] centroid, List<Candidates> visitors) {
    queries = visitors;
    squares = new float[visitors.size()];
    centroidRounding =
        CENTROID_ROUNDING * (float) Math.sqrt(sums.dot(centroid, 0, centroid, 0, size));
    panels.clear();
    float[] shifted = new float[size + 1];
    shifted[size] = 1;
    for (int at = 0; at < visitors.size(); at++) {
      float[] point = visitors.get(at).point;
      for (int i = 0; i < size; i++) {
        shifted[i] = point[i] - centroid[i];
      }
      squares[at] = (float) sums.dot(shifted, 0, shifted, 0, size);
      panels.add(shifted);
    }
  }

  /**
   * Scores whole entries of the cell.
   *
   * @param labels gives what an address is offered as, which may be {@link Candidates#EXCLUDED}
   */
  public void scan(ByteBuffer entries, LongUnaryOperator labels) {
    int bytes = quantizer.entryBytes();
    int count = entries.remaining() / bytes;
    for (int first = 0; first < count; first += CHUNK) {
      int chunk = Math.min(CHUNK, count - first);
      float widest = 0;
      for (int row = 0; row < chunk; row++) {
        int offset = entries.position() + (first + row) * bytes;
        decode(entries, offset, row);
        addresses[row] = labels.applyAsLong(Quantizer.address(entries, offset));
        widest = Math.max(widest, margins[row]);
      }
      for (int panel = 0; panel < panels.panelCount(); panel++) {
        score(panel, chunk, widest);
      }
    }
    pairs += (long) count * queries.size();
  }

  /** How many pairs of a query and an entry were scored. */
  public long pairs() {
    return pairs;
  }

  private void decode(ByteBuffer entries, int offset, int row) {
    float[] residual = rows[row];
    quantizer.decode(entries, offset, residual);
    float error = Quantizer.error(entries, offset);
    double square = Math.max(0, sums.dot(residual, 0, residual, 0, size) - error * error);
    residual[size] = (float) (-square / 2);
    margins[row] =
        deviations
            * (error / (float) Math.sqrt(Math.max(1, size - 1))
                + RESIDUAL_ROUNDING * (float) Math.sqrt(square)
                + centroidRounding);
  }

  private void score(int panel, int rowCount, float widestMargin) {
    int width = tiles.width();
    int firstQuery = panel * width;
    Arrays.fill(thresholds, Float.NaN);
    for (int lane = 0; lane < Math.min(width, queries.size() - firstQuery); lane++) {
      thresholds[lane] = threshold(firstQuery + lane, widestMargin);
    }
    for (int first = 0; first < rowCount; first += Tiles.ROWS) {
      System.arraycopy(rows, first, tileRows, 0, Tiles.ROWS);
      tiles.multiply(panels.panel(panel), tileRows, size + 1, products);
      if (tiles.findReaching(products, noThresholds, thresholds, hits)) {
        for (int r = 0; r < Math.min(Tiles.ROWS, rowCount - first); r++) {
          for (int lanes = hits[r]; lanes != 0; lanes &= lanes - 1) {
            int lane = Integer.numberOfTrailingZeros(lanes);
            int query = firstQuery + lane;
            float square = Math.max(0, squares[query] - 2 * products[r * width + lane]);
            queries
                .get(query)
                .offer((float) Math.sqrt(square), margins[first + r], addresses[first + r]);
            thresholds[lane] = threshold(query, widestMargin);
          }
        }
      }
    }
  }

  /** The product that an entry must reach to be a candidate. */
  private float threshold(int query, float margin) {
    float limit = queries.get(query).bound() + margin;
    return (squares[query] - limit * limit) / 2;
  }
}
