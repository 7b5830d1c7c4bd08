package io.arraylane.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DendrogramTest {
  private static final Kernels KERNELS = Kernels.FASTEST;

  @ParameterizedTest
  @ValueSource(doubles = {1, 1e200, 1e-200})
  void eachCutIsWhatMergingTheCheapestPairGives(double scale) {
    Random random = new Random(1);
    int count = 40;
    List<FlatVector> points =
        IntStream.range(0, count)
            .mapToObj(at -> vector(random.doubles(3).map(x -> x * scale).toArray()))
            .toList();
    long[] weights = random.longs(count, 1, 9).toArray();
    Dendrogram tree = Dendrogram.of(points, weights, KERNELS);
    double[] heights = Arrays.stream(tree.heights()).sorted().toArray();
    List<List<Integer>> clusters = new ArrayList<>();
    IntStream.range(0, count).forEach(at -> clusters.add(new ArrayList<>(List.of(at))));
    while (clusters.size() > 1) {
      double least = Double.POSITIVE_INFINITY;
      int[] pair = {};
      for (int a = 0; a < clusters.size(); a++) {
        for (int b = 0; b < a; b++) {
          Mean one = mean(clusters.get(a), points, weights);
          Mean other = mean(clusters.get(b), points, weights);
          double share = (double) (one.weight() * other.weight()) / (one.weight() + other.weight());
          double height = Math.sqrt(share) * Vectors.distance(one.value(), other.value(), KERNELS);
          pair = height < least ? new int[] {a, b} : pair;
          least = Math.min(least, height);
        }
      }
      assertThat(heights[count - clusters.size()]).isCloseTo(least, withinPercentage(1e-6));
      clusters.get(pair[1]).addAll(clusters.remove(pair[0]));
      int[] cut = tree.cut(clusters.size());
      assertThat(Arrays.stream(cut).distinct()).hasSameSizeAs(clusters);
      assertThat(clusters).allMatch(own -> own.stream().allMatch(at -> cut[at] == cut[own.get(0)]));
    }
  }

  @Test
  void clustersGoToTheTreesWhereTheySaveMost() {
    List<Dendrogram> trees = List.of(line(5, 5, 5, 5), line(), line(0, 100, 200, 201), line(0, 10));
    assertThat(Dendrogram.allocate(trees, 1)).containsExactly(1, 0, 1, 1);
    assertThat(Dendrogram.allocate(trees, 5)).containsExactly(1, 0, 3, 1);
    assertThat(Dendrogram.allocate(trees, 6)).containsExactly(1, 0, 3, 2);
    assertThat(Dendrogram.allocate(trees, 9)).containsExactly(3, 0, 4, 2);
    assertThat(Dendrogram.allocate(trees, 99)).containsExactly(4, 0, 4, 2);
    assertThat(Arrays.stream(trees.get(0).cut(3)).distinct()).containsExactlyInAnyOrder(0, 1, 2);
  }

  private static Dendrogram line(double... places) {
    long[] weights = new long[places.length];
    Arrays.fill(weights, 1);
    return Dendrogram.of(
        Arrays.stream(places).mapToObj(DendrogramTest::vector).toList(), weights, KERNELS);
  }

  private static FlatVector vector(double... values) {
    return FlatVector.of(Primitive.DOUBLE, values);
  }

  private static Mean mean(List<Integer> members, List<FlatVector> points, long[] weights) {
    Mean mean = new Mean(KERNELS);
    members.forEach(at -> mean.add(points.get(at), weights[at]));
    return mean;
  }
}
