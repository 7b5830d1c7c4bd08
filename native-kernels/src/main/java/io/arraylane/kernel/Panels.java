package io.arraylane.kernel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Embeddings laid out for {@link Tiles}. The spare places of the last panel hold NaN. It is filled
 * again and again, and keeps its memory. Not for use by two threads.
 */
public final class Panels {
  private final Tiles tiles;
  private final int width;
  private final int depth;
  private final List<float[]> panels = new ArrayList<>();
  private final float[][] tileRows = new float[Tiles.ROWS][];
  private final float[] tile;
  private int count;

  /** For the first {@code depth} elements of each embedding. */
  public Panels(Tiles tiles, int depth) {
    this.tiles = tiles;
    this.depth = depth;
    width = tiles.width();
    tile = new float[Tiles.ROWS * width];
  }

  public static Panels of(Tiles tiles, int depth, float[][] embeddings) {
    Panels panels = new Panels(tiles, depth);
    Arrays.stream(embeddings).forEach(panels::add);
    return panels;
  }

  public void clear() {
    count = 0;
  }

  public void add(float[] embedding) {
    if (count == panels.size() * width) {
      panels.add(new float[depth * width]);
    }
    float[] panel = panels.get(count / width);
    int lane = count++ % width;
    if (lane == 0) {
      // One NaN spoils a whole product, whatever else an earlier use has left.
      Arrays.fill(panel, 0, width, Float.NaN);
    }
    for (int i = 0, at = lane; i < depth; i++, at += width) {
      panel[at] = embedding[i];
    }
  }

  public int panelCount() {
    return (count + width - 1) / width;
  }

  public float[] panel(int index) {
    return panels.get(index);
  }

  /** Sets {@code products[r][j]} to the inner product of row r and embedding j. */
  public void multiply(float[][] rows, int rowCount, float[][] products) {
    for (int first = 0; first < rowCount; first += Tiles.ROWS) {
      for (int r = 0; r < Tiles.ROWS; r++) {
        tileRows[r] = rows[Math.min(first + r, rowCount - 1)];
      }
      for (int from = 0; from < count; from += width) {
        tiles.multiply(panels.get(from / width), tileRows, depth, tile);
        for (int r = 0; r < Math.min(Tiles.ROWS, rowCount - first); r++) {
          System.arraycopy(
              tile, r * width, products[first + r], from, Math.min(width, count - from));
        }
      }
    }
  }
}
