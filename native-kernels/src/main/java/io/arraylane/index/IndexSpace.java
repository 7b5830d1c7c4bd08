package io.arraylane.index;

import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns rows and queries into rotated points, such that a better score is always a smaller
 * Euclidean distance. So the rest of the index knows only that one metric.
 *
 * <p>For an inner product, rows are scaled to lie within the unit sphere, and get one more element
 * that puts them on it. A query has length 1, and 0 in that element.
 */
public final class IndexSpace implements Serializable {
  private static final long serialVersionUID = 1L;

  // Rows that are added later may be this much longer than the longest so far.
  private static final double HEADROOM = 1.1;

  final Geometry geometry;
  final Space space;
  private final Rotation rotation;

  IndexSpace(Geometry geometry, Space space) {
    this.geometry = geometry;
    this.space = space;
    rotation = new Rotation(dimensions());
  }

  /**
   * For rows like these, which all have scores.
   *
   * @param longest the greatest norm in the table, which only an inner product needs
   */
  public static IndexSpace fit(Geometry geometry, List<FlatVector> sample, double longest) {
    Space space =
        Space.fit(sample, geometry == Geometry.DISTANCE, geometry == Geometry.ANGLE).orElseThrow();
    if (geometry == Geometry.PRODUCT) {
      space = new Space(space.origin(), longest > 0 ? 1 / (HEADROOM * longest) : 1, false);
    }
    // The origin is made of the rows' own elements, and outlives them. It need only be near.
    double scale = space.scale();
    double[] origin = Arrays.stream(space.origin()).map(x -> roughly(x, scale)).toArray();
    return new IndexSpace(geometry, new Space(origin, scale, space.isSpherical()));
  }

  private static double roughly(double element, double scale) {
    double rounded = Math.rint(element * scale) / scale;
    return Double.isFinite(rounded) ? rounded : element;
  }

  /** Whether the embedding has a score against others of its size. */
  public static boolean hasScore(Geometry geometry, FlatVector embedding) {
    int size = embedding.rows();
    return embedding.validity().isValid(0, size)
        && IntStream.range(0, size).allMatch(i -> Double.isFinite(embedding.doubleAt(i)))
        && (geometry != Geometry.ANGLE
            || IntStream.range(0, size).anyMatch(i -> embedding.doubleAt(i) != 0));
  }

  public static double norm(FlatVector embedding) {
    double square = 0;
    for (int i = 0; i < embedding.rows(); i++) {
      square += embedding.doubleAt(i) * embedding.doubleAt(i);
    }
    return Math.sqrt(square);
  }

  public Geometry geometry() {
    return geometry;
  }

  /** Of an embedding. */
  public int size() {
    return space.size();
  }

  /** Of a point, without the 1 that ends it. */
  public int dimensions() {
    return space.size() + (geometry == Geometry.PRODUCT ? 1 : 0);
  }

  /** The distance from the query's point within which a row's closeness is at least this. */
  public double radius(double least, FlatVector query) {
    // A score that was rounded to FLOAT may just reach it.
    double closeness = least - 1e-6 * Math.abs(least);
    double square =
        switch (geometry) {
          case ANGLE -> 2 - 2 * closeness;
          case DISTANCE -> -2 * closeness * space.scale() * space.scale();
          case PRODUCT -> 2 - 2 * closeness * space.scale() / norm(query);
        };
    return Double.isNaN(square) ? Double.POSITIVE_INFINITY : Math.sqrt(Math.max(0, square));
  }

  /** Moves any point, in place, to where a query in its direction would lie. */
  void makeQuery(float[] point) {
    int size = dimensions();
    if (geometry == Geometry.PRODUCT) {
      float[] axis = new float[size];
      axis[size - 1] = 1;
      rotation.apply(axis, new float[size]);
      double along = Kernels.SCALAR.reductions().dot(point, 0, axis, 0, size);
      IntStream.range(0, size).forEach(i -> point[i] -= (float) (along * axis[i]));
    }
    double norm = Math.sqrt(Kernels.SCALAR.reductions().dot(point, 0, point, 0, size));
    if (geometry != Geometry.DISTANCE && norm > 0) {
      IntStream.range(0, size).forEach(i -> point[i] /= (float) norm);
    }
    point[size] = 1;
  }

  /** For one thread. */
  public Converter converter(Kernels kernels) {
    return new Converter(kernels);
  }

  /** Makes points. It gives null where {@link Space.Converter#point} does. */
  public final class Converter {
    private final Space.Converter rows;
    private final Space.Converter queries;
    private final Reductions sums;
    private final float[] spare = new float[dimensions()];

    private Converter(Kernels kernels) {
      rows = space.converter(kernels);
      queries =
          geometry == Geometry.PRODUCT
              ? new Space(space.origin(), 1, true).converter(kernels)
              : rows;
      sums = kernels.reductions();
    }

    /** Also null for a row that is too long for an index of inner products. */
    public float[] row(FlatVector embedding) {
      float[] point = rows.point(embedding);
      if (point == null || geometry != Geometry.PRODUCT) {
        return rotated(point, 0);
      }
      double rest = 1 - sums.dot(point, 0, point, 0, size());
      return rest < 0 ? null : rotated(point, (float) Math.sqrt(rest));
    }

    public float[] query(FlatVector embedding) {
      return rotated(queries.point(embedding), 0);
    }

    private float[] rotated(float[] point, float extra) {
      if (point == null) {
        return null;
      }
      float[] whole = point;
      if (geometry == Geometry.PRODUCT) {
        whole = Arrays.copyOf(point, size() + 2);
        whole[size()] = extra;
        whole[size() + 1] = 1;
      }
      rotation.apply(whole, spare);
      return whole;
    }
  }
}
