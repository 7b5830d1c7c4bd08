package io.arraylane.search;

import static io.arraylane.search.Searches.METRICS;
import static io.arraylane.search.Searches.awkward;
import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;
import static io.arraylane.search.Searches.score;
import static io.arraylane.search.Searches.term;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.SearchDriver.Found;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The search against scoring and sorting every pair. */
class BlockSearchTest {
  private static final int VALUES = 7;

  private static final Formula BLEND =
      new Formula(
          List.of(
              Formula.Step.of(Formula.Kind.MULTIPLY, -0.75),
              Formula.Step.withTerm(Formula.Kind.MULTIPLY, Formula.Source.LEFT, 0),
              Formula.Step.withTerm(Formula.Kind.ADD, Formula.Source.RIGHT, 0)));

  @Test
  void keepsWhatSortingEveryPairKeeps() {
    long inTiles = 0;
    long alongAxes = 0;
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed * 7919L);
      Primitive precision = random.nextBoolean() ? Primitive.FLOAT : Primitive.DOUBLE;
      Measure measure =
          measure(
              METRICS.get(seed % 5),
              precision,
              random.nextInt(4) > 0 ? Kernels.FASTEST : Kernels.SCALAR);
      int size = new int[] {1, 3, 9, 64, 150}[random.nextInt(5)];
      Supplier<double[]> source = awkward(random, size);
      int keys = random.nextInt(4) == 0 ? 2 : 1;
      boolean isSymmetric = random.nextInt(3) == 0;
      List<double[]> rights = Stream.generate(source).limit(random.nextInt(70) + 1).toList();
      List<double[]> lefts =
          isSymmetric ? rights : Stream.generate(source).limit(random.nextInt(30) + 1).toList();
      SearchRows<Integer> leftRows = rows(precision, lefts);
      SearchRows<Integer> rightRows = rows(precision, rights);
      boolean blends = !isSymmetric && random.nextInt(3) == 0;

      Ranking ranking = ranking(random);
      // A bound that is one pair's very value shows whether the margin is wide enough.
      Double some =
          new Rules(ranking, Long.MAX_VALUE, blends)
              .value(0, 0, score(measure, leftRows, 0, rightRows, 0));
      boolean bounded =
          random.nextBoolean()
              && some != null
              && !some.isNaN()
              && ranking.nulls() == Ranking.Nulls.DROPPED;
      Goal goal =
          new Goal(ranking, blends ? BLEND : Formula.SCORE, bounded ? some : ranking.worstScore());
      Rules rules = new Rules(ranking, bounded ? ranking.position(some) : Long.MAX_VALUE, blends);

      SearchDriver driver = new SearchDriver(measure, goal, rules, precision);
      driver.isEager = random.nextInt(3) > 0;
      driver.takesEarly = random.nextBoolean();
      driver.keys = keys;
      boolean isDistinct =
          ranking.ranks() && ranking.ties() == Ranking.Ties.BROKEN && random.nextInt(4) == 0;
      driver.distinctBy = isDistinct ? right -> right % VALUES : null;
      List<Found> found =
          isSymmetric ? driver.among(rights, 1 + seed % 2) : driver.between(lefts, rights, 29);
      alongAxes += driver.stats.axes > 0 ? 1 : 0;
      inTiles += driver.stats.multiplications > 0 ? 1 : 0;

      for (int left = 0; left < lefts.size(); left++) {
        List<Found> expected = new ArrayList<>();
        for (int right = 0; right < rights.size(); right++) {
          Double score = score(measure, leftRows, left, rightRows, right);
          if (left % keys == right % keys
              && (score != null || ranking.nulls() != Ranking.Nulls.DROPPED)
              && rules.admits(left, right)
              && rules.accepts(left, right, score)) {
            expected.add(
                new Found(left, right, score, ranking.position(rules.value(left, right, score))));
          }
        }
        int row = left;
        List<Found> actual = found.stream().filter(each -> each.left() == row).toList();
        assertThat(actual).as("seed %d", seed).doesNotHaveDuplicates();
        assertThat(new HashSet<>(expected).containsAll(actual)).as("seed %d", seed).isTrue();
        if (ranking.ties() == Ranking.Ties.TOTAL) {
          assertThat(actual.isEmpty()).as("seed %d", seed).isEqualTo(expected.isEmpty());
        } else {
          assertThat(best(actual, ranking, isDistinct))
              .as("seed %d", seed)
              .isEqualTo(best(expected, ranking, isDistinct));
        }
      }
    }
    assertThat(alongAxes).as("searches that used axes").isGreaterThan(10);
    assertThat(inTiles).as("searches that used tiles").isGreaterThan(600);
  }

  @Test
  void aWrongSizeIsNeverDiscardedUnseen() {
    List<double[]> rights = new ArrayList<>(Collections.nCopies(29, new double[2]));
    rights.add(new double[] {9, 9, 9});
    assertThatThrownBy(
            () ->
                SearchDriver.nearest(new EuclideanDistance(), 1)
                    .between(rights.subList(0, 20), rights, 40))
        .hasMessage("2 and 3");
  }

  @Test
  void positionsFollowSparksOrder() {
    Ranking ascending = new Ranking(false, Ranking.Nulls.FIRST, 1, Ranking.Ties.BROKEN);
    Ranking descending = new Ranking(true, Ranking.Nulls.LAST, 1, Ranking.Ties.BROKEN);
    List<Double> scores =
        Arrays.asList(
            null, Double.NEGATIVE_INFINITY, -2.0, -1.0, 0.0, Double.POSITIVE_INFINITY, Double.NaN);
    assertThat(scores.stream().map(ascending::position)).isSorted().doesNotHaveDuplicates();
    assertThat(scores.stream().map(score -> -descending.position(score))).isSorted();
    assertThat(ascending.position(-0.0)).isEqualTo(ascending.position(0.0));
  }

  private static Ranking ranking(Random random) {
    Ranking.Ties ties = List.of(Ranking.Ties.values()).get(random.nextInt(4));
    int k = new int[] {Ranking.ALL, 1, 3, 100}[random.nextInt(4)];
    return ties == Ranking.Ties.TOTAL
        ? Ranking.any(random.nextBoolean())
        : new Ranking(
            random.nextBoolean(), List.of(Ranking.Nulls.values()).get(random.nextInt(3)), k, ties);
  }

  /** Conditions before and after the score, and {@link #BLEND} in FLOAT. */
  private record Rules(Ranking ranking, long limit, boolean blends)
      implements PairCondition<Integer> {
    @Override
    public boolean admitsAll() {
      return false;
    }

    @Override
    public boolean acceptsAll() {
      return limit == Long.MAX_VALUE;
    }

    @Override
    public boolean admits(Integer left, Integer right) {
      return (left + 2 * right) % 11 != 10;
    }

    @Override
    public boolean accepts(Integer left, Integer right, Double score) {
      return ranking.position(value(left, right, score)) <= limit;
    }

    @Override
    public Double value(Integer left, Integer right, Double score) {
      return score == null || !blends
          ? score
          : (Double) (double) (float) ((float) (score * -0.75 * term(left)) + term(right));
    }
  }

  private static List<Found> best(List<Found> pairs, Ranking ranking, boolean isDistinct) {
    Set<Integer> values = new HashSet<>();
    List<Found> sorted =
        pairs.stream()
            .sorted(Comparator.comparingLong(Found::position).thenComparingInt(Found::right))
            .filter(each -> !isDistinct || values.add(each.right() % VALUES))
            .toList();
    if (!ranking.isLimited() || !ranking.keepsTies()) {
      return ranking.isLimited() ? sorted.stream().limit(ranking.k()).toList() : sorted;
    }
    LongStream positions = sorted.stream().mapToLong(Found::position);
    long last =
        (ranking.ties() == Ranking.Ties.DENSE ? positions.distinct() : positions)
            .limit(ranking.k())
            .max()
            .orElse(0);
    return sorted.stream().filter(each -> each.position() <= last).toList();
  }
}
