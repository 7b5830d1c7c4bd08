package io.arraylane.cluster;

import io.arraylane.index.Partitioner;
import io.arraylane.index.Space;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Divides vectors into groups of near ones. It only saves work, so a misplaced vector is no error.
 */
public record Grouping(Space space, Partitioner partitioner) implements Serializable {
  /** At most so many groups, for vectors like these. */
  public static Grouping train(List<FlatVector> sample, int groups, long seed, Kernels kernels) {
    Space space = Space.fit(sample, true, false).orElseThrow();
    List<float[]> points = points(space, sample.stream(), kernels);
    return new Grouping(space, Partitioner.train(points, groups, seed, kernels));
  }

  public int groups() {
    return partitioner.cells();
  }

  /** The group of each vector. */
  public int[] groupsOf(List<FlatVector> vectors, Kernels kernels) {
    return partitioner.router(kernels).nearest(points(vectors.stream(), kernels));
  }

  List<float[]> points(Stream<FlatVector> vectors, Kernels kernels) {
    return points(space, vectors, kernels);
  }

  /** A vector too far out to have a point counts as the origin. */
  private static List<float[]> points(Space space, Stream<FlatVector> vectors, Kernels kernels) {
    Space.Converter converter = space.converter(kernels);
    float[] origin = new float[space.size() + 1];
    origin[space.size()] = 1;
    return vectors.map(each -> Objects.requireNonNullElse(converter.point(each), origin)).toList();
  }
}
