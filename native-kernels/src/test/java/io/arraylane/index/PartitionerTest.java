package io.arraylane.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.kernel.Kernels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionerTest {
  private static final Kernels KERNELS = Kernels.FASTEST;

  private final Random random = new Random(1);

  // With a deviation of 1e-4, the tile kernel alone cannot tell the centroids of a blob apart.
  @ParameterizedTest
  @CsvSource({"SCALAR, 17, 0.5", "FASTEST, 17, 0.5", "SCALAR, 2, 1e-4", "FASTEST, 2, 1e-4"})
  void probesAreTheNearestCellsInTheOrderOfTheirWalls(Kernels kernels, int size, double deviation) {
    List<float[]> points = blobs(1_500, size, 3, deviation);
    Partitioner partitioner = Partitioner.train(points, 100, 0, kernels);
    List<float[]> queries = points.subList(0, 100);
    for (int most : new int[] {1, 8, 64, 200}) {
      Probes[] all = partitioner.router(kernels).probes(queries, most);
      for (int at = 0; at < all.length; at++) {
        Probes probes = all[at];
        double[] squares = squares(partitioner, queries.get(at));
        double[] sorted = Arrays.stream(squares).sorted().toArray();
        int own = probes.cells()[0];
        assertThat(probes.cells()).hasSize(Math.min(most, 100)).doesNotHaveDuplicates();
        assertThat(probes.walls()).startsWith(0).isSorted();
        assertThat(squares[own]).isEqualTo(sorted[0]);
        assertThat(probes.distance() / Math.sqrt(sorted[0])).isCloseTo(1, within(1e-5));
        for (int j = 1; j < probes.cells().length; j++) {
          int cell = probes.cells()[j];
          double gap = Math.sqrt(square(partitioner.centroid(own), partitioner.centroid(cell)));
          assertThat(squares[cell]).isLessThan(1.01 * sorted[probes.cells().length - 1]);
          assertThat(2 * gap * probes.walls()[j])
              .isCloseTo(squares[cell] - squares[own], within(0.01 * squares[cell]));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 1_200})
  void cellsAreEvenWhereTheDataIsNot(int cells) {
    List<float[]> points = new ArrayList<>(blobs(24 * cells, 8, 2, 0.01));
    points.addAll(blobs(8 * cells, 8, 30, 0.5));
    Partitioner partitioner = Partitioner.train(points, cells, 0, KERNELS);
    Buckets buckets = Buckets.of(partitioner.router(KERNELS).nearest(points), cells);
    assertThat(partitioner.cells()).isEqualTo(cells);
    int[] sizes = IntStream.range(0, cells).map(buckets::size).sorted().toArray();
    // The mean is 32. The pairs within cells are at most 30% more than equal cells would have.
    assertThat(sizes[cells - 1]).isLessThan(3 * 32);
    assertThat(Arrays.stream(sizes).mapToDouble(n -> n * n).sum())
        .isLessThan(1.3 * cells * 32 * 32);
  }

  @Test
  void manyCellsCostFewPairsAndNearlyAlwaysGiveTheNearest() {
    List<float[]> points = blobs(20_000, 8, 50, 0.5);
    Partitioner partitioner = Partitioner.train(points, 4_000, 0, KERNELS);
    Router router = partitioner.router(KERNELS);
    int[] cells = router.nearest(points.subList(0, 500));
    assertThat(router.pairs()).isBetween(500L * 200, 500L * 1_000);
    assertThat(
            IntStream.range(0, cells.length)
                .filter(
                    at -> {
                      double[] squares = squares(partitioner, points.get(at));
                      return Arrays.stream(squares).anyMatch(each -> each < squares[cells[at]]);
                    }))
        .hasSizeLessThan(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {40, 1_000})
  void aResultDependsOnlyOnTheArgumentsAndThePoint(int cells) throws Exception {
    List<float[]> points = blobs(3_000, 5, 4, 0.01);
    Router router = Partitioner.train(points, cells, 7, KERNELS).router(KERNELS);
    Probes[] together = router.probes(points, 16);
    assertThat(router.nearest(points))
        .isEqualTo(Arrays.stream(together).mapToInt(probes -> probes.cells()[0]).toArray());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(Partitioner.train(points, cells, 7, KERNELS));
    }
    Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    Router other = ((Partitioner) copy).router(KERNELS);
    for (int at = points.size() - 1; at >= 0; at -= 13) {
      Probes alone = other.probes(List.of(points.get(at)), 16)[0];
      assertThat(alone.cells()).isEqualTo(together[at].cells());
      assertThat(alone.walls()).isEqualTo(together[at].walls());
    }
  }

  @Test
  void copiesOfAPointTakeOneCell() {
    List<float[]> points = new ArrayList<>(Collections.nCopies(5_000, new float[] {3, 4, 1}));
    Partitioner one = Partitioner.train(points, 1_000, 0, KERNELS);
    assertThat(one.cells()).isEqualTo(1);
    assertThat(one.router(KERNELS).probes(points, 8)[0].cells()).containsExactly(0);
    points.addAll(blobs(9, 2, 9, 1));
    assertThat(Partitioner.train(points, 1_000, 0, KERNELS).cells()).isEqualTo(10);
    points.addAll(blobs(500, 2, 9, 1));
    assertThat(Partitioner.train(points, 50, 0, KERNELS).cells()).isEqualTo(50);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Partitioner.train(List.of(), 1, 0, KERNELS));
  }

  private List<float[]> blobs(int count, int size, int blobs, double deviation) {
    double[] centres = random.doubles((long) blobs * size, -1, 1).toArray();
    List<float[]> points = new ArrayList<>();
    for (int at = 0; at < count; at++) {
      float[] point = new float[size + 1];
      for (int i = 0; i < size; i++) {
        point[i] = (float) (centres[at % blobs * size + i] + deviation * random.nextGaussian());
      }
      point[size] = 1;
      points.add(point);
    }
    return points;
  }

  private static double[] squares(Partitioner partitioner, float[] point) {
    return IntStream.range(0, partitioner.cells())
        .mapToDouble(cell -> square(point, partitioner.centroid(cell)))
        .toArray();
  }

  private static double square(float[] a, float[] b) {
    double total = 0;
    for (int i = 0; i < a.length; i++) {
      total += ((double) a[i] - b[i]) * ((double) a[i] - b[i]);
    }
    return total;
  }
}
