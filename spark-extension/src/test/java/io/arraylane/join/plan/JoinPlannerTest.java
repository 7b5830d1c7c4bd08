package io.arraylane.join.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Slice;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.NumberFormat;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Plans for sizes and clusters that no test could run. */
class JoinPlannerTest {
  private static final long BLOCK = Cluster.MAX_BLOCK_BYTES;
  private static final double TWO_MINUTES = 120;
  private static final List<Long> ROWS = List.of(1_000L, 100_000L, 10_000_000L, 1_000_000_000L);

  static Stream<Arguments> clustersAndSizes() {
    return Stream.of(1, 2, 64, 1000, 10_000)
        .flatMap(cores -> Stream.of(3, 768).map(size -> Arguments.of(cores, size)));
  }

  @ParameterizedTest
  @MethodSource("clustersAndSizes")
  void tasksFitInMemoryAndAreShortOrTheUserIsWarned(int cores, int size) {
    Cluster cluster = new Cluster(cores, BLOCK, 1);
    for (long lefts : ROWS) {
      SideSize left = side(cluster, lefts, size);
      check(
          planner(cluster, true, false),
          planner(cluster, true, false).exact(left, left),
          (double) lefts * (double) lefts / 2);
      for (long rights : ROWS) {
        JoinPlanner planner = planner(cluster, false, false);
        check(
            planner,
            planner.exact(left, side(cluster, rights, size)),
            (double) lefts * (double) rights);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("clustersAndSizes")
  void soDoThoseOfAKeyedJoinHoweverSkewed(int cores, int size) {
    Cluster cluster = new Cluster(cores, BLOCK, 1);
    for (long rows : ROWS) {
      for (double hugeShare : List.of(0.0, 0.5)) {
        SideSize side = side(cluster, rows, size);
        List<RowGroup> groups = keys(side, hugeShare);
        boolean isSelf = rows == 100_000;
        JoinPlanner planner = planner(cluster, isSelf, true);
        check(
            planner,
            planner.byKey(side, side, groups),
            groups.stream().mapToDouble(RowGroup::pairs).sum() / (isSelf ? 2 : 1));
      }
    }
  }

  private static void check(JoinPlanner planner, JoinPlan.Exact plan, double pairs) {
    JoinCost cost = plan.cost();
    assertThat(cost.taskBytes()).as("%s", cost).isLessThanOrEqualTo(2.0 * BLOCK);
    assertThat(cost.pairs()).isBetween(0.999 * pairs, 1.02 * pairs);
    assertThat(cost.tasks()).isBetween(1, JoinPlanner.MAX_TASKS).isEqualTo(plan.tasks().size());
    if (cost.taskSeconds() <= TWO_MINUTES) {
      assertThat(planner.warning(plan)).isEmpty();
    } else {
      assertThat(cost.tasks()).as("%s", cost).isGreaterThan(JoinPlanner.MAX_TASKS / 2);
      assertThat(planner.warning(plan).orElseThrow())
          .contains("hours on %d cores".formatted(planner.cluster().cores()));
    }
  }

  @Test
  void aSmallJoinOnManyCoresDoesNotReadASideOnceForEach() {
    Cluster cluster = new Cluster(64, 2 << 20, 1);
    SideSize left = side(cluster, 1000, 256);
    SideSize right = side(cluster, 10_000, 256);
    assertThat(planner(cluster, false, false).exact(left, right).cost().shuffleRead())
        .as("once for each core would be 58 times")
        .isLessThan(10 * (left.bytes() + right.bytes()));
  }

  @Test
  void tasksFillWholeWaves() {
    Cluster cluster = new Cluster(1000, BLOCK, 1);
    for (long rows : List.of(500_000L, 1_000_000L, 3_000_000L)) {
      SideSize side = side(cluster, rows, 768);
      for (boolean isSelf : List.of(true, false)) {
        int tasks = planner(cluster, isSelf, false).exact(side, side).cost().tasks();
        assertThat((tasks - 1) % 1000 + 1)
            .as("the last wave of %d tasks", tasks)
            .isGreaterThan(900);
      }
    }
  }

  @Test
  void aHugeKeyIsSharedAmongTheCores() {
    Cluster cluster = new Cluster(600, BLOCK, 1);
    SideSize side = side(cluster, 1_000_000, 768);
    JoinPlan.ByKey plan = planner(cluster, false, true).byKey(side, side, keys(side, 0.5));
    assertThat(plan.parts().get(0).cost().tasks()).isGreaterThan(500);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 1", "4, 2", "7, 3", "90, 1000", "13, 200"})
  void theTasksOfASelfJoinHaveEachPairOfBlocksOnce(int blocks, int tasks) {
    List<List<Integer>> pairs =
        IntStream.range(0, tasks)
            .mapToObj(task -> new BlockPairs.Triangle(Slice.of(0, 8), blocks, task, tasks))
            .flatMap(task -> task.list().stream())
            .map(pair -> List.of(pair.left().part(), pair.right().part()))
            .toList();
    assertThat(new HashSet<>(pairs))
        .hasSameSizeAs(pairs)
        .hasSize(blocks * (blocks + 1) / 2)
        .allMatch(pair -> pair.get(0) <= pair.get(1));
  }

  @Test
  void aSideIsBroadcastOnlyIfItFitsAndTasksStayShort() {
    Cluster cluster = new Cluster(100, BLOCK, 1);
    JoinPlanner planner = planner(cluster, false, false);
    SideEstimate table = new SideEstimate(3e12, 24_000, true);
    JoinCost cost = planner.broadcastLeft(side(cluster, 10_000, 768), table).orElseThrow().cost();
    assertThat(cost.shuffleWrite()).as("the table is not shuffled").isLessThan(3e12 / 100);
    assertThat(cost.taskSeconds()).isLessThan(TWO_MINUTES);
    assertThat(planner.broadcastLeft(side(cluster, 100_000, 768), table)).isEmpty();
    assertThat(planner.broadcastRight(table, side(cluster, 10_000, 768))).isPresent();
    assertThat(planner.broadcastRight(table, side(cluster, 100_000, 768))).isEmpty();
    assertThat(planner.broadcastRight(table, side(cluster, 1_000_000, 3)))
        .as("a task would take hours")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, 500000", "1000, 100000000", "1000, 1000000000", "10000, 1000000000"})
  void anApproximateJoinShufflesEachRowAFewTimesAndBringsLittleToTheDriver(int cores, long rows) {
    Cluster cluster = new Cluster(cores, BLOCK, 1);
    SideSize side = side(cluster, rows, 768);
    JoinPlanner planner = planner(cluster, true, false);
    CostModel model = new CostModel(cluster, planner.shape(), side, side);
    JoinPlan.ByCell plan = new CellPlanner(model, 0.95).plan(rows, (double) rows * (double) rows);
    assertThat(CellPlanner.beats(plan, planner.exact(side, side))).isTrue();
    assertThat(plan.cost().shuffleRead() / side.bytes()).isLessThan(rows < 1e8 ? 10 : 25);
    assertThat(plan.cost().pairs() / (double) rows).isLessThan(50_000);
    assertThat((double) plan.regionRows() * model.leftRowMemory()).isLessThan(2.0 * BLOCK);
    assertThat(
            Math.pow(CellPlanner.maxRegions(plan.trainingRows()), plan.levels())
                * (double) plan.regionRows())
        .isGreaterThan((double) rows);
    assertThat(plan.trainingRows() * side.rowBytes()).isLessThan(2.0 * BLOCK);
    assertThat(plan.sampleRows() * (1 + CellPlanner.MATCHES_PER_SAMPLE) * 768L * Float.BYTES)
        .isLessThanOrEqualTo(CellPlanner.SAMPLE_BYTES);
  }

  @ParameterizedTest
  @CsvSource({"100 million, 100000000", "1 billion, 1000000000"})
  void theManualGivesThePlannersPredictions(String label, long rows) throws IOException {
    Cluster cluster = new Cluster(1000, BLOCK, 1);
    SideSize side = side(cluster, rows, 384);
    JoinPlanner planner = planner(cluster, true, false);
    CostModel model = new CostModel(cluster, planner.shape(), side, side);
    JoinPlan.ByCell plan = new CellPlanner(model, 0.95).plan(rows, (double) rows * (double) rows);
    JoinCost cost = plan.cost();
    assertThat(Files.readAllLines(Path.of("../docs/approximate.md")))
        .contains(
            "| %s | %s TB | %d | %s trillion | %s TB | %s TB | %s | %s |"
                .formatted(
                    label,
                    twoDigits(side.bytes() / 1e12),
                    plan.levels(),
                    twoDigits(cost.pairs() / 1e12),
                    twoDigits(cost.shuffleWrite() / 1e12),
                    twoDigits(cost.shuffleRead() / 1e12),
                    twoDigits(cost.coreSeconds() / 3600),
                    twoDigits(planner.exact(side, side).cost().coreSeconds() / 3600)));
  }

  private static String twoDigits(double value) {
    return NumberFormat.getInstance(Locale.ROOT).format(new BigDecimal(value, new MathContext(2)));
  }

  @Test
  void aSmallJoinIsNotWorthApproximating() {
    Cluster cluster = new Cluster(2, BLOCK, 1);
    SideSize side = side(cluster, 5000, 384);
    JoinPlanner planner = planner(cluster, true, false);
    JoinPlan.ByCell plan =
        new CellPlanner(new CostModel(cluster, planner.shape(), side, side), 0.95).plan(5000, 25e6);
    assertThat(CellPlanner.beats(plan, planner.exact(side, side))).isFalse();
  }

  private static JoinPlanner planner(Cluster cluster, boolean isSelf, boolean isKeyed) {
    return new JoinPlanner(
        cluster,
        new JoinShape(Ranking.best(10, false), Float.BYTES, false, isSelf, isKeyed, false, true));
  }

  private static SideSize side(Cluster cluster, long rows, int size) {
    double rowBytes = 96 + size * Float.BYTES;
    int partitions = (int) Math.ceil((double) rows * rowBytes / BLOCK);
    return new SideSize(
        rows,
        size,
        rowBytes,
        16,
        cluster.bucketsFor((double) rows * rowBytes, partitions),
        partitions);
  }

  /** Keys of 100 rows each, and in the first bucket one that has this share of the rows. */
  private static List<RowGroup> keys(SideSize side, double hugeShare) {
    long huge = (long) (hugeShare * (double) side.rows());
    long each = (side.rows() - huge) / side.buckets();
    return IntStream.range(0, side.buckets())
        .mapToObj(
            bucket -> {
              long extra = bucket == 0 ? huge : 0;
              Slice slice = Slice.of(bucket, bucket + 1);
              return new RowGroup(
                  slice,
                  slice,
                  each + extra,
                  each + extra,
                  100.0 * (double) each + (double) extra * (double) extra);
            })
        .toList();
  }
}
