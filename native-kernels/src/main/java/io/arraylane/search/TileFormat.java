package io.arraylane.search;

import io.arraylane.kernel.Panels;
import io.arraylane.kernel.ShortTiles;
import io.arraylane.kernel.Tiles;
import java.util.ArrayList;
import java.util.List;

/**
 * The kind of number in which tiles are multiplied. An instance holds the operands: a few left
 * rows, and a batch of right rows packed into panels.
 */
sealed interface TileFormat {
  /** How many left rows a tile takes. */
  int rows();

  int bytesPerElement();

  /**
   * Sets the elements and the scale of an image.
   *
   * @param x padded with zeros to {@link ShortTiles#depth}
   * @param square the squared norm of x
   * @return what must be added to the square of each slack to cover the rounding
   */
  double encode(float[] x, double square, Image image);

  void setRow(int row, Image image);

  /** Columns must be set in order, from 0. */
  void setColumn(int column, Image image);

  /** Multiplies the rows with one panel, over one of the {@link ScoreBound#prefixes}. */
  void multiply(int panel, int prefix, float[] products);

  /** Floats, whose bounds are within about 0.01% of the norms' product. */
  final class Floats implements TileFormat {
    private final Tiles tiles;
    private final int size;
    private final Panels panels;
    private final float[][] rows = new float[Tiles.ROWS][];

    Floats(Tiles tiles, int size) {
      this.tiles = tiles;
      this.size = size;
      panels = new Panels(tiles, size);
    }

    @Override
    public int rows() {
      return Tiles.ROWS;
    }

    @Override
    public int bytesPerElement() {
      return Float.BYTES;
    }

    @Override
    public double encode(float[] x, double square, Image image) {
      if (image.floats == null) {
        image.floats = new float[size];
      }
      System.arraycopy(x, 0, image.floats, 0, size);
      image.scale = 1;
      return 0;
    }

    @Override
    public void setRow(int row, Image image) {
      rows[row] = image.floats;
    }

    @Override
    public void setColumn(int column, Image image) {
      if (column == 0) {
        panels.clear();
      }
      panels.add(image.floats);
    }

    @Override
    public void multiply(int panel, int prefix, float[] products) {
      tiles.multiply(panels.panel(panel), rows, prefix, products);
    }
  }

  /** 16-bit integers, which are faster and half the size. Their bounds are within about 3%. */
  final class Shorts implements TileFormat {
    private static final double TYPICAL_ERROR = ShortTiles.typicalError();
    private static final double STANDARD_DEVIATIONS = 6;

    private final ShortTiles tiles;
    private final int width;
    private final int depth;
    private final boolean isCertain;
    private final List<int[]> panels = new ArrayList<>();
    private final int[][] rows = new int[ShortTiles.ROWS][];
    private final short[] sums;

    /** Unless {@code isCertain}, a bound fails for about one pair in a billion. */
    Shorts(ShortTiles tiles, int width, int size, boolean isCertain) {
      this.isCertain = isCertain;
      this.tiles = tiles;
      this.width = width;
      depth = ShortTiles.depth(size);
      sums = new short[2 * ShortTiles.ROWS * width];
    }

    @Override
    public int rows() {
      return ShortTiles.ROWS;
    }

    @Override
    public int bytesPerElement() {
      return Short.BYTES;
    }

    /**
     * If rounding moves a by e and b by f, it moves their product by at most {@code e |b| + |a| f +
     * e f}. For any positive c, that is the inner product of {@code (e / sqrt(c), sqrt(c) |a|, e)}
     * and {@code (sqrt(c) |b|, f / sqrt(c), f)}, and so at most the product of their norms. Little
     * is lost by that step if c is near {@code e / |a|}.
     */
    @Override
    public double encode(float[] x, double square, Image image) {
      if (image.words == null) {
        image.words = new int[depth / 2];
      }
      float factor = tiles.largestFactor(x, depth);
      image.scale = 1 / factor;
      // The sum of the squared errors was itself rounded.
      double error =
          tiles.round(x, depth, factor, image.words)
              * (1 + Tiles.relativeError(depth))
              / ((double) factor * factor);
      if (isCertain) {
        return error / TYPICAL_ERROR + TYPICAL_ERROR * square + error;
      }
      fitScale(image, square, error);
      // The errors of the elements mostly cancel. Each is uniform within a step of 1 / factor.
      double expected = depth / 12.0 / ((double) factor * factor);
      double share = STANDARD_DEVIATIONS / Math.sqrt(2.0 * depth);
      return share * (expected / TYPICAL_ERROR + TYPICAL_ERROR * square) + error;
    }

    /**
     * Where many elements are equal, as in a vector of signs, their errors add up to a change of
     * length. The scale that fits best by least squares takes that change out.
     */
    private static void fitScale(Image image, double square, double error) {
      double rounded = (double) ShortTiles.squaredNorm(image.words) * image.scale * image.scale;
      if (rounded > 0) {
        image.scale *= (float) ((square + rounded - error) / (2 * rounded));
      }
    }

    @Override
    public void setRow(int row, Image image) {
      rows[row] = image.words;
    }

    @Override
    public void setColumn(int column, Image image) {
      if (column == panels.size() * width) {
        panels.add(new int[depth / 2 * width]);
      }
      ShortTiles.pack(image.words, panels.get(column / width), column % width, width);
    }

    @Override
    public void multiply(int panel, int prefix, float[] products) {
      tiles.multiply(panels.get(panel), rows, ShortTiles.depth(prefix), sums, products);
    }
  }
}
