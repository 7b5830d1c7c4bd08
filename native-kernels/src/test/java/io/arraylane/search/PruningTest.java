package io.arraylane.search;

import static io.arraylane.search.SearchDriver.nearest;
import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;
import static io.arraylane.search.Searches.score;
import static io.arraylane.search.Searches.structured;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.function.metric.BitDistance;
import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.SearchDriver.Found;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.DoublePredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way of saving work does save it, and a sample of the rows still gets the right matches. */
class PruningTest {
  private static final Metric EUCLIDEAN = new EuclideanDistance();
  private static final Metric COSINE_DISTANCE = new Cosine(true);

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e4})
  void scoresFewPairsExactlyEvenFarFromTheOrigin(double origin) {
    List<double[]> rights = take(2000, () -> random.doubles(128, origin - 1, origin + 1).toArray());
    SearchDriver driver = nearest(EUCLIDEAN, 2);
    assertNearest(driver.between(rights.subList(0, 50), rights, 500), rights, 50, EUCLIDEAN, 2);
    assertThat(driver.stats.pairs()).isEqualTo(100_000);
    assertThat(driver.stats.exactPairs()).isBetween(100L, 1500L);
  }

  @Test
  void aSymmetricSearchComparesEachPairOnce() {
    SearchDriver driver = nearest(new Cosine(false), 3);
    driver.among(take(2000, structured(random, 40, 0)), 2);
    assertThat(driver.stats.pairs()).isEqualTo(2000 * 2001 / 2);
    assertThat(driver.stats.exactPairs()).as("only those that last").isBetween(6000L, 14_000L);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e3})
  void dataWithStructureIsMultipliedAlongFewAxes(double origin) {
    List<double[]> all = take(9000, structured(random, 128, origin));
    SearchDriver driver = nearest(EUCLIDEAN, 3);
    assertNearest(driver.among(all, 1), all, all.size(), EUCLIDEAN, 3);
    assertThat(driver.stats.multiplications).isLessThan(40 * driver.stats.pairs);
    assertThat(driver.stats.survivors).isLessThan(driver.stats.pairs / 20);
  }

  @Test
  void axesAreDroppedIfAConditionKeepsTheCutoffsLow() {
    List<double[]> all = take(6000, structured(random, 128, 0));
    SearchDriver driver =
        SearchDriver.of(
            EUCLIDEAN,
            Goal.best(Ranking.best(1, false), Formula.SCORE),
            new Condition((left, right) -> right % 1000 == 999, score -> true));
    driver.isEager = true;
    assertThat(driver.between(all.subList(0, 600), all, 500)).hasSize(600);
    assertThat(driver.stats.axes).isEqualTo(32);
    assertThat(driver.stats.multiplications / driver.stats.pairs).isBetween(64L, 125L);
  }

  @Test
  void aTightThresholdIsDecidedByTheFirstElements() {
    List<double[]> all = take(2000, () -> random.doubles(256, -1, 1).toArray());
    all.set(1700, all.get(3));
    SearchDriver driver = within(COSINE_DISTANCE, Ranking.best(Ranking.ALL, false), 0.05);
    assertThat(driver.among(all, 1).stream().map(each -> List.of(each.left(), each.right())))
        .containsExactlyInAnyOrder(List.of(3, 1700), List.of(1700, 3));
    assertThat(driver.stats.multiplications).isLessThan(100 * driver.stats.pairs);
  }

  @Test
  void tightClustersGoBackToFloats() {
    List<double[]> centres = take(2, () -> random.doubles(128, -1, 1).toArray());
    List<double[]> all =
        take(
            6000,
            () -> {
              double[] centre = centres.get(random.nextInt(2));
              return IntStream.range(0, 128)
                  .mapToDouble(i -> centre[i] + 0.05 * random.nextGaussian())
                  .toArray();
            });
    SearchDriver driver = nearest(EUCLIDEAN, 2);
    assertNearest(driver.between(all.subList(0, 100), all, 200), all, 100, EUCLIDEAN, 2);
    assertThat(driver.stats.exactPairs()).isLessThan(driver.stats.pairs() / 20);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fewDimensionsSkipNearlyAllPairs(boolean isCosine) {
    Metric metric = isCosine ? COSINE_DISTANCE : EUCLIDEAN;
    List<double[]> all = take(40_000, () -> random.doubles(3, -1, 1).toArray());
    all.set(7, new double[] {Double.NaN, 0, 0});
    all.set(8, new double[] {1e20, 0, 0});
    SearchDriver driver = nearest(metric, 10);
    assertNearest(driver.among(all, 2), all, all.size(), metric, 10);
    assertThat(driver.stats.pairs()).isLessThan(40_000L * 40_000 / 2 / 100);

    driver = within(metric, Ranking.best(Ranking.ALL, false), isCosine ? 1e-5 : 0.02);
    assertThat(driver.among(all, 2)).isNotEmpty();
    assertThat(driver.stats.pairs()).isLessThan(40_000L * 40_000 / 2 / 200);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 128})
  void copiesDoNotMakeAllTheirPairs(int size) {
    double[] copied = random.doubles(size, -1, 1).toArray();
    List<double[]> all =
        take(20_000, () -> random.nextInt(20) > 0 ? copied : random.doubles(size, -1, 1).toArray());
    Condition different = new Condition((left, right) -> !left.equals(right), score -> true);
    SearchDriver driver =
        SearchDriver.of(EUCLIDEAN, Goal.best(Ranking.best(5, false), Formula.SCORE), different);
    assertNearest(
        driver.among(all, 3),
        rows(Primitive.FLOAT, all),
        all.size(),
        measure(EUCLIDEAN, Primitive.FLOAT, Kernels.FASTEST),
        5,
        different.admitted);
    assertThat(driver.stats.pairs()).isLessThan(1_000_000);
    assertThat(different.calls).isLessThan(100L * all.size());

    Condition later = new Condition((left, right) -> right > left, score -> score <= 0);
    driver = SearchDriver.of(EUCLIDEAN, new Goal(Ranking.any(false), Formula.SCORE, 0), later);
    assertThat(driver.among(all, 1).stream().map(Found::left).distinct().count())
        .isEqualTo(all.stream().filter(copied::equals).count() - 1);
    assertThat(later.calls).isLessThan(100L * all.size());
  }

  /** The approximate join puts a row in several groups, and rejects the pairs that met before. */
  @Test
  void copiesThatMeetAgainAreNotAllAskedAbout() {
    SearchRows<Integer> rows = rows(Primitive.FLOAT, take(3000, () -> new double[] {1, 2, 3}));
    Goal goal = Goal.best(Ranking.best(5, false), Formula.SCORE);
    TopK<Integer> best = new TopK<>(rows, goal.ranking(), true);
    Measure measure = measure(EUCLIDEAN, Primitive.FLOAT, Kernels.FASTEST);
    for (boolean isFirst : new boolean[] {true, false}) {
      Condition isNew = new Condition((left, right) -> isFirst, score -> true);
      BlockSearch<Integer> search =
          new BlockSearch<>(measure, goal, isNew, best, new SearchStats());
      search.loadSymmetric(best, List.of(PairGroup.ofAll(3000, 3000)).iterator());
      search.finish();
      assertThat(isNew.calls).isLessThanOrEqualTo(3000 * 5);
      assertThat(best.matches()).toIterable().hasSize(3000 * 5).allMatch(m -> m.otherId() < 5);
    }
  }

  @ParameterizedTest
  @EnumSource(BitDistance.class)
  void bitStringsAreComparedAWordAtATime(BitDistance metric) {
    SearchRows<Integer> rows = new SearchRows<>(Primitive.DOUBLE);
    for (int row = 0; row < 1500; row++) {
      byte[] bytes = new byte[11];
      new Random(Hashing.mix(row % 1300)).nextBytes(bytes);
      rows.embeddings().add(FlatVector.of(Primitive.BYTE, bytes));
      rows.add(row, new double[0], row);
    }
    Measure measure = measure(metric, Primitive.DOUBLE, Kernels.FASTEST);
    Goal goal = Goal.best(Ranking.best(4, false), Formula.SCORE);
    TopK<Integer> best = new TopK<>(rows, goal.ranking(), true);
    SearchStats stats = new SearchStats();
    BlockSearch<Integer> search =
        new BlockSearch<>(measure, goal, PairCondition.always(true), best, stats);
    search.loadSymmetric(best, List.of(PairGroup.ofAll(1500, 1500)).iterator());
    search.finish();
    List<Found> found = new ArrayList<>();
    best.take()
        .forEachRemaining(m -> found.add(new Found(m.row(), m.other(), m.score(), m.position())));
    assertNearest(found, rows, 1500, measure, 4, (left, right) -> true);
    assertThat(stats.exactPairs()).isLessThan(stats.pairs() / 2);
  }

  private static List<double[]> take(int count, Supplier<double[]> source) {
    return new ArrayList<>(Stream.generate(source).limit(count).toList());
  }

  /** Pairs of different rows that are at most this far apart. */
  private static SearchDriver within(Metric metric, Ranking ranking, double limit) {
    return SearchDriver.of(
        metric,
        new Goal(ranking, Formula.SCORE, limit),
        new Condition((left, right) -> !left.equals(right), score -> score <= limit));
  }

  private static void assertNearest(
      List<Found> found, List<double[]> all, int leftCount, Metric metric, int k) {
    assertNearest(
        found,
        rows(Primitive.FLOAT, all),
        leftCount,
        measure(metric, Primitive.FLOAT, Kernels.FASTEST),
        k,
        (left, right) -> true);
  }

  /** Checks the first ten left rows and ten others against scoring all their pairs. */
  private static void assertNearest(
      List<Found> found,
      SearchRows<Integer> rows,
      int leftCount,
      Measure measure,
      int k,
      BiPredicate<Integer, Integer> admitted) {
    Ranking ranking = Ranking.best(k, false);
    for (int at = 0; at < 20; at++) {
      int left = at < 10 ? at : Hashing.part(at, leftCount);
      List<Found> expected =
          IntStream.range(0, rows.count())
              .filter(right -> admitted.test(left, right))
              .mapToObj(
                  right -> {
                    Double score = score(measure, rows, left, rows, right);
                    return new Found(left, right, score, ranking.position(score));
                  })
              .filter(each -> each.score() != null)
              .sorted(Comparator.comparingLong(Found::position))
              .limit(k)
              .toList();
      assertThat(found.stream().filter(each -> each.left() == left))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /** It counts how often it is asked to admit a pair. */
  private static final class Condition implements PairCondition<Integer> {
    final BiPredicate<Integer, Integer> admitted;
    final DoublePredicate accepted;
    long calls;

    Condition(BiPredicate<Integer, Integer> admitted, DoublePredicate accepted) {
      this.admitted = admitted;
      this.accepted = accepted;
    }

    @Override
    public boolean admits(Integer left, Integer right) {
      calls++;
      return admitted.test(left, right);
    }

    @Override
    public boolean accepts(Integer left, Integer right, Double score) {
      return accepted.test(score);
    }

    @Override
    public boolean admitsAll() {
      return false;
    }

    @Override
    public boolean acceptsAll() {
      return false;
    }

    @Override
    public Double value(Integer left, Integer right, Double score) {
      return score;
    }
  }
}
