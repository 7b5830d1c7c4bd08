package io.arraylane.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.kernel.Kernels;
import io.arraylane.search.SearchRows;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AssignmentTest {
  private static final Kernels KERNELS = Kernels.FASTEST;

  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "DOUBLE"})
  void aRoughStartLeavesTheExactResultAsItIs(Primitive precision) {
    List<FlatVector> vectors =
        IntStream.range(0, 500)
            .mapToObj(at -> Vectors.rounded(random.doubles(70).toArray(), precision))
            .toList();
    // The first rows lie on the centroids.
    List<FlatVector> centroids = vectors.subList(0, 200);
    Grouping grouping = Grouping.train(centroids, 6, 0, KERNELS);
    int[] groups = grouping.groupsOf(centroids, KERNELS);
    SearchRows<Integer> rows = block(vectors, 0, 500, new int[500], precision);
    List<SearchRows<Integer>> blocks =
        List.of(
            block(centroids, 0, 90, groups, precision),
            block(centroids, 0, 0, groups, precision),
            block(centroids, 90, 200, groups, precision));
    List<String> expected =
        IntStream.range(0, 500)
            .mapToObj(row -> row + " in " + nearest(vectors.get(row), centroids))
            .toList();

    RoughAssignment everyGroup = new RoughAssignment(rows, grouping, 6, KERNELS);
    RoughAssignment oneGroup = new RoughAssignment(rows, grouping, 1, KERNELS);
    blocks.forEach(block -> everyGroup.scan(block, () -> {}));
    blocks.forEach(block -> oneGroup.scan(block, () -> {}));
    assertThat(describe(everyGroup.members())).isEqualTo(expected);
    assertThat(describe(oneGroup.members())).hasSize(500).isNotEqualTo(expected);
    assertThat(oneGroup.pairs()).isLessThan(everyGroup.pairs() / 3);

    Assignment exact = new Assignment(rows, precision, KERNELS);
    exact.startFrom(oneGroup.members());
    blocks.forEach(block -> exact.scan(block, () -> {}));
    assertThat(describe(exact.members())).isEqualTo(expected);
    assertThat(exact.members()).allMatch(each -> each.group() == groups[each.cluster()]);
  }

  private static int nearest(FlatVector vector, List<FlatVector> centroids) {
    return IntStream.range(0, centroids.size())
        .boxed()
        .min(Comparator.comparingDouble(at -> Vectors.distance(vector, centroids.get(at), KERNELS)))
        .orElseThrow();
  }

  private static List<String> describe(List<Member> members) {
    return members.stream()
        .sorted(Comparator.comparingInt(Member::row))
        .map(each -> each.row() + " in " + each.cluster())
        .toList();
  }

  private static SearchRows<Integer> block(
      List<FlatVector> vectors, int from, int to, int[] groups, Primitive precision) {
    SearchRows<Integer> block = new SearchRows<>(precision);
    for (int at = from; at < to; at++) {
      block.embeddings().add(vectors.get(at));
      block.add(at, new double[0], groups[at]);
    }
    return block;
  }
}
