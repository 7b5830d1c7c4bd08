package io.arraylane.search;

import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.BitSet;

/** Bounds the closeness of pairs by matrix multiplication, and discards those that are too far. */
final class TileFilter<T> implements PairFilter<T> {
  private static final int INTS_PER_CACHE_LINE = 16;

  private final ScoreBound bound;
  private final Tiles tiles;
  private final TileFormat format;
  private final SearchStats stats;
  private final int width;
  private final int[] prefixes;
  private final int whole;
  private final PrefixChooser chooser;

  // An image is made when its row first needs one. That of a right row is kept only once the row
  // comes in a second group, as most right rows come just once.
  private final Image[] leftImages;
  private Image[] rightImages;
  private final BitSet seenRights = new BitSet();

  // The images of the rows in hand, and those of them that are yet to be made.
  private final Image[] images = new Image[Tiles.ROWS];
  private final Image[] scratch = new Image[Tiles.ROWS];
  private final Image[] missing = new Image[Tiles.ROWS];
  private final int[] missingRows = new int[Tiles.ROWS];

  private final Operands rows;
  private Operands columns;
  private final float[] products;
  private final int[] hits;

  private Directions<T> directions;
  private int[] rights;
  private int rightCount;

  // Only so that the compiler keeps the loads that fetch an image.
  @SuppressWarnings("unused")
  private int fetched;

  /** The parts of some images that turn their products into bounds, and their rows' cutoffs. */
  private static final class Operands {
    final float[] scales;
    final float[] offsets;
    final float[] margins;
    final float[] norms;
    final float[] cutoffs;
    final float[][] slacks;
    final Tiles.Terms[] byPrefix;

    Operands(int count, int prefixes) {
      scales = new float[count];
      offsets = new float[count];
      margins = new float[count];
      norms = new float[count];
      cutoffs = new float[count];
      slacks = new float[prefixes][count];
      byPrefix = new Tiles.Terms[prefixes];
      Arrays.setAll(byPrefix, at -> new Tiles.Terms(scales, slacks[at], offsets, cutoffs));
    }

    void set(int at, Image image, int sign, float cutoff) {
      scales[at] = sign * image.scale;
      offsets[at] = image.offset;
      margins[at] = image.margin;
      norms[at] = image.norm;
      cutoffs[at] = cutoff;
      for (int prefix = 0; prefix < slacks.length; prefix++) {
        slacks[prefix][at] = image.slacks[prefix];
      }
    }
  }

  TileFilter(ScoreBound bound, Tiles tiles, TileFormat format, int leftCount, SearchStats stats) {
    this.bound = bound;
    this.tiles = tiles;
    this.format = format;
    this.stats = stats;
    width = tiles.width();
    prefixes = bound.prefixes();
    whole = prefixes.length - 1;
    chooser = new PrefixChooser(prefixes);
    leftImages = new Image[leftCount];
    Arrays.setAll(scratch, unused -> new Image(prefixes.length));
    rows = new Operands(format.rows(), prefixes.length);
    columns = new Operands(0, prefixes.length);
    products = new float[format.rows() * width];
    hits = new int[format.rows()];
  }

  @Override
  public int leftRows() {
    return format.rows();
  }

  @Override
  public int batchRows() {
    int fitting = BATCH_BYTES / (prefixes[chooser.chosen()] * format.bytesPerElement());
    return Math.max(1, Math.min(MAX_BATCH_ROWS, fitting) / width) * width;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each block of right rows comes with new directions.
  public void load(Directions<T> current, int[] batch, int count) {
    if (current != directions) {
      directions = current;
      rightImages = null;
      seenRights.clear();
    }
    rights = batch;
    rightCount = count;
    int padded = (count + width - 1) / width * width;
    if (padded > columns.scales.length) {
      columns = new Operands(padded, prefixes.length);
    }
    for (int from = 0; from < count; from += Tiles.ROWS) {
      int some = Math.min(Tiles.ROWS, count - from);
      findImages(current.rights().embeddings(), batch, from, some);
      for (int at = from; at < from + some; at++) {
        format.setColumn(at, images[at - from]);
        float cutoff = current.isSymmetric() ? current.backward().cutoff(batch[at]) : Refiner.NEVER;
        columns.set(at, images[at - from], 1, cutoff);
      }
    }
    Arrays.fill(columns.offsets, count, padded, Float.NaN);
  }

  /** Sets {@link #images} to those of a few rows of either side. */
  private void findImages(EmbeddingBlock block, int[] chosen, int from, int count) {
    int missingCount = 0;
    for (int r = 0; r < count; r++) {
      int row = chosen[from + r];
      Image[] kept = block.equals(directions.lefts().embeddings()) ? leftImages : keptRights(row);
      images[r] = kept == null ? null : kept[row];
      if (images[r] != null) {
        prefetch(images[r]);
        continue;
      } else if (kept == null) {
        images[r] = scratch[r];
      } else {
        images[r] = new Image(prefixes.length);
        kept[row] = images[r];
      }
      missing[missingCount] = images[r];
      missingRows[missingCount++] = row;
    }
    bound.fill(missing, block, missingRows, missingCount, format);
  }

  /** Where a right row's image is kept. Null if the row comes for the first time. */
  private Image[] keptRights(int row) {
    if (!seenRights.get(row)) {
      seenRights.set(row);
      return null;
    } else if (rightImages == null) {
      rightImages = new Image[directions.rights().rows.count()];
    }
    return rightImages;
  }

  @Override
  public void filter(int[] lefts, int[] firsts, int count) {
    setRows(lefts, count);
    for (int panel = firsts[0] / width; panel * width < rightCount; panel++) {
      if (chooser.isProbeDue()) {
        chooser.record(shortestPrefix(panel, count));
      }
      int prefix = chooser.chosen();
      if ((prefix == whole || hasCandidates(panel, prefix, count))
          && hasCandidates(panel, whole, count)) {
        offerHits(lefts, firsts, count, panel * width);
      }
    }
  }

  private void setRows(int[] lefts, int count) {
    findImages(directions.lefts().embeddings(), lefts, 0, count);
    for (int r = 0; r < format.rows(); r++) {
      format.setRow(r, images[Math.min(r, count - 1)]);
    }
    for (int r = 0; r < count; r++) {
      rows.set(r, images[r], bound.sign(), directions.forward().cutoff(lefts[r]));
    }
  }

  /** Loads that do not wait for each other bring an image from memory sooner than a tile's do. */
  private void prefetch(Image image) {
    int length = prefixes[chooser.chosen()] * format.bytesPerElement() / Integer.BYTES;
    int sum = 0;
    for (int at = 0; at < length; at += INTS_PER_CACHE_LINE) {
      sum += image.words != null ? image.words[at] : Float.floatToRawIntBits(image.floats[at]);
    }
    fetched = sum;
  }

  private boolean hasCandidates(int panel, int prefix, int count) {
    stats.multiplications += (long) count * width * prefixes[prefix];
    format.multiply(panel, prefixes[prefix], products);
    return tiles.findCandidates(
        products, count, rows.byPrefix[prefix], columns.byPrefix[prefix], panel * width, hits);
  }

  /** A binary search, since a longer prefix gives tighter bounds. */
  private int shortestPrefix(int panel, int count) {
    int low = 0;
    int high = whole;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (hasCandidates(panel, middle, count)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void offerHits(int[] lefts, int[] firsts, int count, int firstColumn) {
    Side<T> leftSide = directions.lefts();
    Side<T> rightSide = directions.rights();
    for (int r = 0; r < count; r++) {
      for (int lanes = hits[r]; lanes != 0; lanes &= lanes - 1) {
        int lane = Integer.numberOfTrailingZeros(lanes);
        if (firstColumn + lane >= firsts[r]
            && !leftSide.meetsElsewhere(lefts[r], rightSide, rights[firstColumn + lane])) {
          survive(r, lefts[r], firstColumn + lane, products[r * width + lane]);
        }
      }
    }
  }

  /** Finds a lower bound for a pair that survived, and offers it. */
  private void survive(int r, int left, int column, float upper) {
    stats.survivors++;
    if (!bound.hasAxes()) {
      // The upper bound added this much to the product, which may be too large by as much.
      float added =
          rows.slacks[whole][r] * columns.slacks[whole][column]
              + rows.margins[r]
              + columns.margins[column];
      offer(r, left, column, upper - 2.02f * added, upper);
    } else if (upper < Float.POSITIVE_INFINITY
        && directions.lefts().embeddings().values(left) instanceof float[] a
        && directions.rights().embeddings().values(rights[column]) instanceof float[] b) {
      // Most pairs that the axes let through are ruled out by their other dimensions.
      double closeness = bound.closeness(a, rows.norms[r], b, columns.norms[column]);
      double error = bound.closenessError(closeness, rows.norms[r], columns.norms[column]);
      offer(r, left, column, (float) (closeness - error), (float) (closeness + error));
    } else {
      offer(r, left, column, Float.NaN, upper);
    }
  }

  private void offer(int r, int left, int column, float lower, float upper) {
    int right = rights[column];
    if (upper >= rows.cutoffs[r]) {
      rows.cutoffs[r] = directions.forward().offer(left, right, lower, upper, rows.cutoffs[r]);
    }
    if (upper >= columns.cutoffs[column] && directions.goesBack(left, right)) {
      columns.cutoffs[column] =
          directions.backward().offer(right, left, lower, upper, columns.cutoffs[column]);
    }
  }
}
