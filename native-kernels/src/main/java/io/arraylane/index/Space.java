package io.arraylane.index;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Turns embeddings of one size into points, on which arithmetic in FLOAT is accurate however large
 * they are, and however far from zero. A point has one more element, a 1, so that its product with
 * a centroid can include a constant.
 *
 * @param scale what an embedding's distance from the origin is multiplied by
 * @param isSpherical whether only directions matter, so that every point has length 1
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Space(double[] origin, double scale, boolean isSpherical) implements Serializable {
  private static final int SAMPLE = 15;
  private static final double LARGEST_ELEMENT = 1e15;

  /**
   * For embeddings like these, which are complete. Nothing if there are none.
   *
   * @param isMovable whether the origin may be anywhere, as it may for a distance
   */
  public static Optional<Space> fit(
      List<FlatVector> embeddings, boolean isMovable, boolean isSpherical) {
    List<FlatVector> bySize =
        embeddings.stream()
            .filter(each -> each.rows() > 0)
            .sorted(Comparator.comparingInt(FlatVector::rows))
            .toList();
    if (bySize.isEmpty()) {
      return Optional.empty();
    }
    int size = bySize.get(bySize.size() / 2).rows();
    List<FlatVector> sample =
        bySize.stream().filter(each -> each.rows() == size).limit(SAMPLE).toList();
    double[] origin = new double[size];
    Arrays.setAll(
        origin, i -> isMovable ? median(sample.stream().mapToDouble(each -> each.doubleAt(i))) : 0);
    double reach =
        median(
            sample.stream().mapToDouble(each -> largestGap(each, origin)).filter(gap -> gap > 0));
    return Optional.of(
        new Space(origin, reach == 0 ? 1 : Math.scalb(1.0, -Math.getExponent(reach)), isSpherical));
  }

  private static double median(DoubleStream values) {
    double[] sorted = values.filter(Double::isFinite).sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
  }

  private static double largestGap(FlatVector embedding, double[] origin) {
    return IntStream.range(0, origin.length)
        .mapToDouble(i -> Math.abs(embedding.doubleAt(i) - origin[i]))
        .max()
        .orElseThrow();
  }

  public int size() {
    return origin.length;
  }

  /** For one thread. */
  public Converter converter(Kernels kernels) {
    return new Converter(this, kernels.reductions());
  }

  /** The embedding that a point stands for. */
  public double[] embedding(float[] point) {
    double[] values = new double[size()];
    Arrays.setAll(values, i -> isSpherical ? point[i] : point[i] / scale + origin[i]);
    return values;
  }

  /** Makes the points of a space. */
  public static final class Converter {
    private final Space space;
    private final Reductions sums;
    private final double[] wide;

    private Converter(Space space, Reductions sums) {
      this.space = space;
      this.sums = sums;
      wide = new double[space.size()];
    }

    /**
     * Null for an embedding of another size, with a NULL, NaN or infinite element, with no
     * direction where that matters, or over 1e15 times as far out as is usual.
     */
    public float[] point(FlatVector embedding) {
      int size = wide.length;
      if (embedding.rows() != size || !embedding.validity().isValid(0, size)) {
        return null;
      }
      Operand.widen(embedding.type(), embedding.values(), embedding.offset(), wide, size);
      shiftAndScale(wide, space.origin(), space.isSpherical() ? 1 : space.scale());
      double square = sums.dot(wide, 0, wide, 0, size);
      double norm = DoubleGeometry.norm(wide, 0, size, square);
      if (space.isSpherical() ? !(norm > 0 && Double.isFinite(norm)) : !(norm < LARGEST_ELEMENT)) {
        return null;
      } else if (space.isSpherical()) {
        DoubleGeometry.normalize(wide, 0, size, square, wide);
      }
      float[] point = new float[size + 1];
      Operand.narrow(wide, point, size);
      point[size] = 1;
      return point;
    }

    private static void shiftAndScale(double[] values, double[] origin, double scale) {
      for (int i = 0; i < values.length; i++) {
        values[i] = (values[i] - origin[i]) * scale;
      }
    }
  }
}
