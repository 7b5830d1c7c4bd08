package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides the rows of a large cell into subcells, by k-means on what their codes stand for. The
 * codes stay as they are: residuals to the centroid of the whole cell.
 *
 * <p>The cell's directory has a {@link Quantizer} entry for each subcell. Its codes are those of
 * the subcell's centroid, and in place of an address it says where the subcell's rows end.
 */
public final class Subdivision {
  /** A subcell has about so many rows, which is 130 KB at 384 dimensions. */
  public static final int ROWS = 640;

  private static final int POINTS_PER_SUBCELL = 32;
  private static final int LEAST_POINTS_PER_SUBCELL = 8;

  private final Quantizer quantizer;
  private final List<byte[]> directory;
  private final Router router;

  /** From a random sample of the cell's entries. */
  public Subdivision(List<byte[]> sample, int subcells, int dimensions, Kernels kernels) {
    quantizer = new Quantizer(dimensions, kernels);
    int count = Math.max(1, Math.min(subcells, sample.size() / LEAST_POINTS_PER_SUBCELL));
    Partitioner trained = Partitioner.train(points(sample), count, 0, kernels);
    float[] zero = new float[dimensions + 1];
    directory =
        IntStream.range(0, trained.cells())
            .mapToObj(subcell -> quantizer.encode(0, trained.centroid(subcell), zero))
            .toList();
    // A row goes by the centroids as a query will see them.
    router = Partitioner.flat(points(directory).toArray(float[][]::new)).router(kernels);
  }

  /**
   * How many subcells a cell of so many rows gets. In a huge cell they grow, so that the directory
   * is never larger than one of them.
   */
  public static int subcellsFor(long rows, int rowsPerSubcell) {
    return (int) Math.max(1, Math.min(rows / rowsPerSubcell, (long) Math.sqrt((double) rows)));
  }

  /** How many entries to train on, if they may take so much memory. */
  public static int sampleFor(int subcells, int dimensions, long bytes) {
    return (int)
        Math.max(1, Math.min((long) POINTS_PER_SUBCELL * subcells, bytes / (5L * dimensions + 64)));
  }

  /** The subcell of each entry. */
  public int[] assign(List<byte[]> entries) {
    return router.nearest(points(entries));
  }

  /** The entry of each subcell. The caller writes the subcell's end over its address. */
  public List<byte[]> directory() {
    return directory;
  }

  private List<float[]> points(List<byte[]> entries) {
    return entries.stream().map(entry -> quantizer.point(ByteBuffer.wrap(entry), 0)).toList();
  }
}
