package io.arraylane.cluster;

import io.arraylane.index.Buckets;
import io.arraylane.index.Partitioner;
import io.arraylane.index.Probes;
import io.arraylane.index.Router;
import io.arraylane.index.Space;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Divides vectors into groups of near ones. It only saves work, so a misplaced vector is no error.
 */
public record Grouping(Space space, Partitioner partitioner) implements Serializable {
  private static final int BATCH = 512;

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
    return partitioner.router(kernels).nearest(points(space, vectors.stream(), kernels));
  }

  /** For each group, the rows that have it among their {@code probes} nearest. */
  public int[][] visitors(EmbeddingBlock rows, int probes, Kernels kernels) {
    Router router = partitioner.router(kernels);
    // A row that gets fewer groups has its other visits under a label that is no group's.
    int[] groupOfVisit = new int[rows.count() * probes];
    Arrays.fill(groupOfVisit, groups());
    for (int from = 0; from < rows.count(); from += BATCH) {
      IntStream batch = IntStream.range(from, Math.min(from + BATCH, rows.count()));
      List<float[]> points = points(space, batch.mapToObj(rows::elements), kernels);
      int row = from;
      for (Probes found : router.probes(points, probes)) {
        System.arraycopy(found.cells(), 0, groupOfVisit, row++ * probes, found.cells().length);
      }
    }
    Buckets visits = Buckets.of(groupOfVisit, groups() + 1);
    return IntStream.range(0, groups())
        .mapToObj(group -> Arrays.stream(visits.positions(group)).map(at -> at / probes).toArray())
        .toArray(int[][]::new);
  }

  /** A vector too far out to have a point counts as the origin. */
  private static List<float[]> points(Space space, Stream<FlatVector> vectors, Kernels kernels) {
    Space.Converter converter = space.converter(kernels);
    float[] origin = new float[space.size() + 1];
    origin[space.size()] = 1;
    return vectors.map(each -> Objects.requireNonNullElse(converter.point(each), origin)).toList();
  }
}
