package io.arraylane.search;

import static io.arraylane.search.Searches.METRICS;
import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;
import static io.arraylane.search.Searches.score;
import static io.arraylane.search.Searches.structured;
import static io.arraylane.search.Searches.term;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The search against scoring and sorting every pair. */
class BlockSearchTest {
  private static final double[] SCALES = {1, 1, 1e-8, 1e-22, 1e-41, 1e8, 1e14, 3e37, 1e-170, 1e170};
  private static final double[] ODDITIES = {Double.NaN, Double.POSITIVE_INFINITY, 1e30, -0.0};

  private static final Formula BLEND =
      new Formula(
          List.of(
              Formula.Step.of(Formula.Kind.MULTIPLY, -0.75),
              Formula.Step.withTerm(Formula.Kind.MULTIPLY, Formula.Source.LEFT, 0),
              Formula.Step.withTerm(Formula.Kind.ADD, Formula.Source.RIGHT, 0)));

  @Test
  void keepsWhatSortingEveryPairKeeps() {
    for (int seed = 0; seed < 2500; seed++) {
      Random random = new Random(seed * 7919L);
      Primitive precision = random.nextBoolean() ? Primitive.FLOAT : Primitive.DOUBLE;
      Measure measure =
          measure(
              METRICS.get(seed % 5),
              precision,
              random.nextInt(4) > 0 ? Kernels.FASTEST : Kernels.SCALAR);
      int size = new int[] {1, 2, 9, 40, 300}[random.nextInt(5)];
      Supplier<double[]> source = awkward(random, size);
      boolean isMutual = random.nextInt(3) == 0;
      List<double[]> rights = Stream.generate(source).limit(random.nextInt(60) + 1).toList();
      List<double[]> lefts =
          isMutual ? rights : Stream.generate(source).limit(random.nextInt(20) + 1).toList();
      SearchRows<Integer> leftRows = rows(precision, lefts);
      SearchRows<Integer> rightRows = rows(precision, rights);
      boolean blends = !isMutual && random.nextInt(3) == 0;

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

      Optional<Basis> basis =
          Basis.around(leftRows.embeddings(), measure).map(plain -> rotated(plain, random, rights));
      Driver driver = new Driver(measure, goal, basis, rules, precision, random.nextBoolean());
      List<Found> found = isMutual ? driver.among(rights) : driver.between(lefts, rights, 13);

      for (int left = 0; left < lefts.size(); left++) {
        List<Found> expected = new ArrayList<>();
        for (int right = 0; right < rights.size(); right++) {
          Double score = score(measure, leftRows, left, rightRows, right);
          if ((score != null || ranking.nulls() != Ranking.Nulls.DROPPED)
              && rules.admits(left, right)
              && rules.accepts(left, right, score)) {
            expected.add(
                new Found(left, right, score, ranking.position(rules.value(left, right, score))));
          }
        }
        int row = left;
        List<Found> actual = found.stream().filter(each -> each.left() == row).toList();
        assertThat(actual).as("seed %d", seed).doesNotHaveDuplicates().isSubsetOf(expected);
        if (ranking.ties() == Ranking.Ties.TOTAL) {
          assertThat(actual.isEmpty()).as("seed %d", seed).isEqualTo(expected.isEmpty());
        } else {
          assertThat(best(actual, ranking)).as("seed %d", seed).isEqualTo(best(expected, ranking));
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e4})
  void scoresFewPairsExactlyEvenFarFromTheOrigin(double origin) {
    Random random = new Random(1);
    List<double[]> rights =
        Stream.generate(() -> random.doubles(24, origin - 1, origin + 1).toArray())
            .limit(2000)
            .toList();
    Driver driver = nearest(new EuclideanDistance(), 2, Optional.empty());
    assertThat(driver.between(rights.subList(0, 50), rights, 100)).hasSize(100);
    assertThat(driver.stats.pairs()).isEqualTo(100_000);
    assertThat(driver.stats.exactPairs()).isBetween(100L, 1500L);
  }

  @Test
  void aMutualSearchMeetsEachPairOnce() {
    Driver driver = nearest(new Cosine(false), 3, Optional.empty());
    driver.among(Stream.generate(structured(new Random(1), 20, 0)).limit(2000).toList());
    assertThat(driver.stats.pairs()).isEqualTo(2000 * 2001 / 2);
    assertThat(driver.stats.exactPairs())
        .as("only those that last")
        .isBetween(2000L * 3, 2000L * 7);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e3})
  void realStructureGetsAxesThatRuleOutMostPairs(double origin) {
    List<double[]> all =
        Stream.generate(structured(new Random(2), 128, origin)).limit(6000).toList();
    Basis basis = choose(all.subList(0, 1500)).orElseThrow();
    assertThat(basis.depth()).isEqualTo(16);
    List<double[]> unseen = all.subList(1500, 6000);
    Driver driver = nearest(new EuclideanDistance(), 3, Optional.of(basis));
    assertThat(driver.between(unseen.subList(0, 200), unseen, 500))
        .containsExactlyInAnyOrderElementsOf(
            nearest(new EuclideanDistance(), 3, Optional.empty())
                .between(unseen.subList(0, 200), unseen, 500));
    assertThat(driver.stats.survivors).isLessThan(driver.stats.pairs() / 50);
  }

  @Test
  void noiseGetsNoAxesAndDropsThoseItIsGiven() {
    Random random = new Random(3);
    List<double[]> noise =
        Stream.generate(() -> random.doubles(128, -1, 1).toArray()).limit(60_000).toList();
    assertThat(choose(noise.subList(0, 1500))).isEmpty();
    Driver driver =
        nearest(
            new EuclideanDistance(),
            3,
            choose(Stream.generate(structured(random, 128, 0)).limit(1500).toList()));
    assertThat(driver.between(noise.subList(0, 6), noise, 500)).hasSize(18);
    assertThat(driver.stats.survivors)
        .isBetween(driver.stats.pairs() / 5, driver.stats.pairs() / 3);
  }

  @Test
  void aWrongSizeIsNeverDiscardedUnseen() {
    List<double[]> rights = new ArrayList<>(Collections.nCopies(9, new double[2]));
    rights.add(new double[] {9, 9, 9});
    assertThatThrownBy(
            () ->
                nearest(new EuclideanDistance(), 1, Optional.empty())
                    .between(rights.subList(0, 5), rights, 10))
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

  private static Optional<Basis> choose(List<double[]> sample) {
    SearchRows<Integer> rows = rows(Primitive.FLOAT, sample);
    return BasisChooser.choose(
        measure(new EuclideanDistance(), Primitive.FLOAT, Kernels.FASTEST),
        Goal.best(Ranking.best(3, false), Formula.SCORE),
        rows,
        rows,
        List.of(PairGroup.ofAll(sample.size(), sample.size())),
        new BasisChooser.Job(1e10, 1e5, 1e6));
  }

  private static Driver nearest(Metric metric, int k, Optional<Basis> basis) {
    return new Driver(
        measure(metric, Primitive.FLOAT, Kernels.FASTEST),
        Goal.best(Ranking.best(k, metric.isSimilarity()), Formula.SCORE),
        basis,
        PairCondition.always(true),
        Primitive.FLOAT,
        false);
  }

  private static Ranking ranking(Random random) {
    Ranking.Ties ties = List.of(Ranking.Ties.values()).get(random.nextInt(4));
    int k = new int[] {Ranking.ALL, 1, 3, 100}[random.nextInt(4)];
    return ties == Ranking.Ties.TOTAL
        ? Ranking.any(random.nextBoolean())
        : new Ranking(
            random.nextBoolean(), List.of(Ranking.Nulls.values()).get(random.nextInt(3)), k, ties);
  }

  /** Axes that fit the rows, or that come from quite other rows, or none. */
  private static Basis rotated(Basis plain, Random random, List<double[]> embeddings) {
    int size = plain.size();
    int kind = random.nextInt(3);
    if (kind == 0) {
      return plain;
    }
    List<float[]> sample = new ArrayList<>();
    for (double[] values :
        kind == 1 ? embeddings : Stream.generate(structured(random, size, 0)).limit(9).toList()) {
      float[] row = new float[size];
      for (int i = 0; values != null && i < size; i++) {
        row[i] =
            Float.isFinite((float) (values[i] - plain.origin()[i]))
                ? (float) (values[i] - plain.origin()[i])
                : 0;
      }
      sample.add(row);
    }
    return new Basis(
        plain.origin(),
        PrincipalAxes.of(sample, size, 1 + random.nextInt(Math.min(size, 9)), Kernels.FASTEST));
  }

  private record Found(int left, int right, Double score, long position) {}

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

  private static final class Driver {
    private final SearchStats stats = new SearchStats();
    private final List<Found> found = new ArrayList<>();
    private final Measure measure;
    private final Goal goal;
    private final Optional<Basis> basis;
    private final PairCondition<Integer> condition;
    private final Primitive precision;
    private final boolean takesEarly;

    Driver(
        Measure measure,
        Goal goal,
        Optional<Basis> basis,
        PairCondition<Integer> condition,
        Primitive precision,
        boolean takesEarly) {
      this.measure = measure;
      this.goal = goal;
      this.basis = basis;
      this.condition = condition;
      this.precision = precision;
      this.takesEarly = takesEarly;
    }

    List<Found> between(List<double[]> lefts, List<double[]> rights, int blockRows) {
      TopK<Integer> own = seekers(lefts, 0, lefts.size());
      BlockSearch<Integer> search = new BlockSearch<>(measure, goal, basis, condition, own, stats);
      for (int first = 0; first < rights.size(); first += blockRows) {
        SearchRows<Integer> block = rows(precision, rights, first, first + blockRows);
        search.load(block, List.of(PairGroup.ofAll(lefts.size(), block.count())).iterator());
        run(search, own);
      }
      take(own);
      return found;
    }

    /** In two blocks, each with itself, and then with each other. */
    List<Found> among(List<double[]> all) {
      List<TopK<Integer>> blocks =
          List.of(seekers(all, 0, all.size() / 2), seekers(all, all.size() / 2, all.size()));
      for (int[] meeting : new int[][] {{0, 0}, {1, 1}, {0, 1}}) {
        TopK<Integer> own = blocks.get(meeting[0]);
        TopK<Integer> other = blocks.get(meeting[1]);
        BlockSearch<Integer> search =
            new BlockSearch<>(measure, goal, basis, condition, own, stats);
        search.loadSymmetric(
            other, List.of(PairGroup.ofAll(own.rows().count(), other.rows().count())).iterator());
        run(search, own);
      }
      blocks.forEach(this::take);
      return found;
    }

    private TopK<Integer> seekers(List<double[]> all, int from, int to) {
      return new TopK<>(rows(precision, all, from, to), goal.ranking(), true);
    }

    private void run(BlockSearch<Integer> search, TopK<Integer> own) {
      while (search.step()) {
        if (takesEarly) {
          take(own);
        }
      }
    }

    private void take(TopK<Integer> own) {
      own.take()
          .forEachRemaining(
              match -> {
                int left = own.rows().payload(match.row());
                found.add(
                    new Found(
                        left,
                        match.other(),
                        match.score(),
                        goal.ranking()
                            .position(condition.value(left, match.other(), match.score()))));
              });
    }
  }

  private static List<Found> best(List<Found> pairs, Ranking ranking) {
    List<Found> sorted =
        pairs.stream()
            .sorted(Comparator.comparingLong(Found::position).thenComparingInt(Found::right))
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

  /** Clouds of duplicates and near-duplicates around two points, which may be far off. */
  private static Supplier<double[]> awkward(Random random, int size) {
    double scale = SCALES[random.nextInt(SCALES.length)];
    double spread = new double[] {1, 1e-3, 3e-7, 1e-12, 0}[random.nextInt(5)];
    double[][] points = {
      random.doubles(size, -1, 1).toArray(), random.doubles(size, -1, 1).toArray()
    };
    return () -> {
      double[] point = points[random.nextInt(2)];
      double factor = random.nextInt(10) == 0 ? SCALES[random.nextInt(SCALES.length)] : scale;
      double[] vector =
          Arrays.stream(point).map(x -> (x + spread * random.nextGaussian()) * factor).toArray();
      switch (random.nextInt(30)) {
        case 0 -> vector = null;
        case 1 -> vector[0] = Double.MIN_VALUE;
        case 2 -> Arrays.fill(vector, 0);
        case 3 -> vector[size / 2] = ODDITIES[random.nextInt(ODDITIES.length)];
        default -> {}
      }
      return vector;
    };
  }
}
