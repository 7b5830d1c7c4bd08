package io.arraylane.join;

import io.arraylane.cluster.CentroidFinder;
import io.arraylane.cluster.Probing;
import io.arraylane.cluster.SpatialOrder;
import io.arraylane.function.metric.Bound;
import io.arraylane.index.Space;
import io.arraylane.kernel.Kernels;
import io.arraylane.training.Trainer;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * A division of the right rows into cells, each around a centroid. Cells of nearby numbers lie near
 * each other, so that a run of them makes a region. It is broadcast, and Kryo cannot send a record.
 */
final class Cells implements Serializable {
  private static final long serialVersionUID = 1L;

  // Rough cells serve nearly as well as finished ones, and calibration makes up the difference.
  private static final int POINTS_PER_CELL = 32;
  private static final int ITERATIONS = 4;
  private static final int SEED_BYTES = 32 << 20;

  private static final int[] NO_CELLS = {};

  private final double[] origin;
  private final double scale;
  private final Bound.Geometry geometry;
  private final float[][] centroids;

  /** The share of the right rows that each cell holds. */
  final double[] shares;

  private Cells(Space space, Bound.Geometry geometry, float[][] centroids, double[] shares) {
    origin = space.origin();
    scale = space.scale();
    this.geometry = geometry;
    this.centroids = centroids;
    this.shares = shares;
  }

  /** About so many cells, trained on a sample. Nothing where too few embeddings differ. */
  static Optional<Cells> train(JoinSetup setup, StoredSide rights, int wanted) {
    StoredEmbeddings stored = new StoredEmbeddings(rights, setup.capacity());
    Kernels kernels = setup.kernels();
    Bound.Geometry geometry = setup.search().score().metric().bound().orElseThrow().geometry();
    List<FlatVector> embeddings = stored.sample(Math.min(wanted, rights.rowsIn(SEED_BYTES)));
    Space space =
        Space.fit(embeddings, geometry == Bound.Geometry.DISTANCE, geometry == Bound.Geometry.ANGLE)
            .orElse(null);
    if (space == null) {
      return Optional.empty();
    }
    float[][] seeds =
        embeddings.stream()
            .map(space.converter(kernels)::point)
            .filter(Objects::nonNull)
            .map(FloatBuffer::wrap)
            .distinct()
            .map(FloatBuffer::array)
            .toArray(float[][]::new);
    if (seeds.length < 2) {
      return Optional.empty();
    }
    RDD<float[]> points =
        stored.points(
            (double) seeds.length * POINTS_PER_CELL, () -> space.converter(kernels)::point);
    try (Trainer trainer = new Trainer(points, space.isSpherical(), kernels).caching()) {
      Trainer.Trained trained = trainer.train(seeds, ITERATIONS, 0, step -> {});
      long[] sizes = trained.sums().sizes();
      double total = (double) Math.max(1, Arrays.stream(sizes).sum());
      int[] order = SpatialOrder.of(trained.centroids(), kernels);
      return Optional.of(
          new Cells(
              space,
              geometry,
              Arrays.stream(order)
                  .mapToObj(cell -> trained.centroids()[cell])
                  .toArray(float[][]::new),
              Arrays.stream(order).mapToDouble(cell -> (double) sizes[cell] / total).toArray()));
    }
  }

  int count() {
    return centroids.length;
  }

  static int region(int cell, int cells, int regions) {
    return (int) ((long) cell * regions / cells);
  }

  /** Whether the first cell that a row probes is the one that it lies in. */
  boolean probesHomeFirst() {
    return geometry != Bound.Geometry.PRODUCT;
  }

  /** For one thread: the one cell that each row lies in. */
  Function<List<UnsafeRow>, int[][]> homes(JoinSide side, Kernels kernels) {
    CentroidFinder finder = new CentroidFinder(centroids, false, kernels);
    return locator(
        side,
        kernels,
        points ->
            Arrays.stream(finder.nearest(points)).mapToObj(cell -> new int[] {cell}).iterator());
  }

  /** For one thread: the cells that each of a batch of rows probes, the likeliest first. */
  Function<List<UnsafeRow>, int[][]> probes(JoinSide side, Probing probing, Kernels kernels) {
    Function<List<float[]>, float[][]> gaps = gaps(kernels);
    long[] room = new long[count()];
    return locator(
        side,
        kernels,
        points ->
            Arrays.stream(gaps.apply(points), 0, points.size())
                .map(each -> probing.cells(each, room))
                .iterator());
  }

  /**
   * For one thread: the {@link Probing} gaps of a batch of points, until the next call. An inner
   * product with a centroid is the mean of those with its rows, whatever their norms.
   */
  Function<List<float[]>, float[][]> gaps(Kernels kernels) {
    CentroidFinder finder = new CentroidFinder(centroids, !probesHomeFirst(), kernels);
    return points -> {
      float[][] merits = finder.merits(points);
      for (int at = 0; at < points.size(); at++) {
        float[] point = points.get(at);
        // A row's own length does not change which products are its largest.
        double square =
            probesHomeFirst() ? 1 : kernels.reductions().dot(point, 0, point, 0, point.length - 1);
        Probing.toGaps(merits[at], (float) (1 / Math.sqrt(Math.max(square, Float.MIN_NORMAL))));
      }
      return merits;
    };
  }

  /** For one thread. It gives null for a row whose embedding has no point. */
  Function<InternalRow, float[]> points(JoinSide side, Kernels kernels) {
    Space space = new Space(origin, scale, geometry == Bound.Geometry.ANGLE);
    return StoredEmbeddings.reading(side, () -> space.converter(kernels)::point);
  }

  private Function<List<UnsafeRow>, int[][]> locator(
      JoinSide side, Kernels kernels, Function<List<float[]>, Iterator<int[]>> locate) {
    Function<InternalRow, float[]> toPoint = points(side, kernels);
    Function<InternalRow, ArrayData> embeddings = side.embeddings();
    return rows -> {
      List<float[]> points = rows.stream().map(toPoint).toList();
      Iterator<int[]> located = locate.apply(points.stream().filter(Objects::nonNull).toList());
      int[][] cells = new int[rows.size()][];
      for (int at = 0; at < cells.length; at++) {
        // An embedding without a point may still have a score, or an error to raise.
        boolean isNull =
            points.get(at) == null
                && embeddings.apply(rows.get(at)) == null
                && side.failure(rows.get(at)) == null;
        cells[at] = isNull ? NO_CELLS : points.get(at) == null ? new int[] {0} : located.next();
      }
      return cells;
    };
  }
}
