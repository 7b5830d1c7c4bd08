package io.arraylane.function.metric;

import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Tiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A constant matrix of floats, laid out for the tiled kernel. Not for use by two threads. */
final class TiledMatrix {
  // A tile adds in order, and over so few terms its error stays within the functions' accuracy.
  private static final int SEGMENT = 128;

  private final int height;
  private final int width;
  private final List<Panels> segments = new ArrayList<>();
  private final float[][] parts = new float[Tiles.ROWS][SEGMENT];
  private final float[][] products;
  private final double[][] sums;

  /** Its rows are still to be added. */
  TiledMatrix(int height, int width, Tiles tiles) {
    this.height = height;
    this.width = width;
    for (int from = 0; from < width; from += SEGMENT) {
      segments.add(new Panels(tiles, Math.min(SEGMENT, width - from)));
    }
    products = new float[Tiles.ROWS][height];
    sums = new double[Tiles.ROWS][height];
  }

  void addRow(float[] values, int start) {
    for (int from = 0; from < width; from += SEGMENT) {
      System.arraycopy(values, start + from, parts[0], 0, Math.min(SEGMENT, width - from));
      segments.get(from / SEGMENT).add(parts[0]);
    }
  }

  /** Its product with each of at most {@link Tiles#ROWS} embeddings, until the next call. */
  double[][] times(float[] values, int[] starts, int count) {
    for (int r = 0; r < count; r++) {
      Arrays.fill(sums[r], 0);
    }
    for (int from = 0; from < width; from += SEGMENT) {
      for (int r = 0; r < count; r++) {
        System.arraycopy(values, starts[r] + from, parts[r], 0, Math.min(SEGMENT, width - from));
      }
      segments.get(from / SEGMENT).multiply(parts, count, products);
      for (int r = 0; r < count; r++) {
        for (int k = 0; k < height; k++) {
          sums[r][k] += products[r][k];
        }
      }
    }
    return sums;
  }
}
