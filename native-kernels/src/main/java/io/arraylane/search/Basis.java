package io.arraylane.search;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.metric.Bound;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The coordinates in which a search compares embeddings of one size. Any basis gives the same
 * pairs; one that suits the data rules out the others for less work.
 *
 * @param origin zero, unless the metric is the same from any origin
 * @param axes none, or orthonormal rows along which the embeddings vary most, the best first
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Basis(double[] origin, float[][] axes) implements Serializable {
  private static final int SAMPLE = 7;

  /** Without axes. Nothing where the metric has no bound, or no embedding has a usable size. */
  static Optional<Basis> around(EmbeddingBlock block, Measure measure) {
    int[] rows = IntStream.range(0, block.count()).filter(block::isComplete).toArray();
    if (rows.length == 0 || measure.metric().bound().isEmpty()) {
      return Optional.empty();
    }
    List<FlatVector> sample =
        IntStream.range(0, SAMPLE)
            .mapToObj(s -> block.elements(rows[(int) ((long) s * rows.length / SAMPLE)]))
            .sorted(Comparator.comparingInt(FlatVector::rows))
            .toList();
    int size = sample.get(SAMPLE / 2).rows();
    if (size == 0 || (measure.requiredSize() != ANY_SIZE && measure.requiredSize() != size)) {
      return Optional.empty();
    }
    double[] origin = new double[size];
    if (measure.metric().bound().get().geometry() == Bound.Geometry.DISTANCE) {
      // A distance's margin grows with the norms. An outlier does not drag a median away.
      List<FlatVector> usable = sample.stream().filter(each -> each.rows() == size).toList();
      double[] values = new double[usable.size()];
      for (int i = 0; i < size; i++) {
        for (int s = 0; s < values.length; s++) {
          values[s] = usable.get(s).doubleAt(i);
        }
        Arrays.sort(values);
        origin[i] = Double.isFinite(values[values.length / 2]) ? values[values.length / 2] : 0;
      }
    }
    return Optional.of(new Basis(origin, new float[0][]));
  }

  public int size() {
    return origin.length;
  }

  /** How many coordinates of each pair a search multiplies. */
  public int depth() {
    return isRotated() ? axes.length : size();
  }

  boolean isRotated() {
    return axes.length > 0;
  }

  /** With only the first axes. */
  Basis truncated(int count) {
    return new Basis(origin, Arrays.copyOf(axes, count));
  }
}
