package io.arraylane.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The search against scoring and sorting every pair. */
class BlockSearchTest {
  private static final List<Metric> OPERATORS =
      List.of(
          new InnerProduct(false),
          new InnerProduct(true),
          new EuclideanDistance(),
          new Cosine(false),
          new Cosine(true));
  private static final double[] SCALES = {1, 1, 1e-8, 1e-22, 1e-41, 1e8, 1e14, 3e37, 1e-170, 1e170};
  private static final double[] ODDITIES = {Double.NaN, Double.POSITIVE_INFINITY, 1e30, -0.0};

  @Test
  void keepsWhatSortingEveryPairKeeps() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed * 7919L);
      Primitive precision = random.nextBoolean() ? Primitive.FLOAT : Primitive.DOUBLE;
      Measure measure =
          measure(
              OPERATORS.get(seed % 5),
              precision,
              random.nextInt(4) > 0 ? Kernels.FASTEST : Kernels.SCALAR);
      Ranking.Nulls nulls = List.of(Ranking.Nulls.values()).get(random.nextInt(3));
      int k = new int[] {Ranking.ALL, 1, 3, 100}[random.nextInt(4)];
      Ranking ranking = new Ranking(random.nextBoolean(), nulls, k, random.nextBoolean());
      Supplier<double[]> vectors = awkwardVectors(random);
      EmbeddingBlock lefts =
          block(precision, Stream.generate(vectors).limit(random.nextInt(20) + 1));
      List<double[]> rights = Stream.generate(vectors).limit(random.nextInt(60) + 1).toList();
      EmbeddingBlock all = block(precision, rights.stream());
      // A bound that is one pair's very score shows whether the margin is wide enough.
      Double some = score(measure, lefts, 0, all, 0);
      boolean bounded = some != null && !some.isNaN() && nulls == Ranking.Nulls.DROPPED;
      double bound = bounded ? some : ranking.worstScore();
      long limit = bounded ? ranking.position(bound) : Long.MAX_VALUE;

      Driver driver = new Driver(measure, ranking, bound, limit, lefts);
      List<Match<Integer>> found = driver.run(rights, 13, random.nextBoolean());

      for (int left = 0; left < lefts.count(); left++) {
        List<Long> expected = new ArrayList<>();
        for (int right = 0; right < rights.size(); right++) {
          Double score = score(measure, lefts, left, all, right);
          if ((score != null || nulls != Ranking.Nulls.DROPPED)
              && ranking.position(score) <= limit
              && Driver.isCandidate(left, right)) {
            expected.add(ranking.position(score));
          }
        }
        List<Long> actual = new ArrayList<>();
        Set<Integer> seen = new HashSet<>();
        for (Match<Integer> match : found) {
          if (match.left() == left) {
            assertThat(match.score()).isEqualTo(score(measure, lefts, left, all, match.right()));
            assertThat(seen.add(match.right())).isTrue();
            actual.add(match.position());
          }
        }
        assertThat(best(actual, ranking)).as("seed %d", seed).isEqualTo(best(expected, ranking));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e4})
  void scoresFewPairsExactlyEvenFarFromTheOrigin(double origin) {
    Random random = new Random(1);
    Supplier<double[]> vectors = () -> random.doubles(24, origin - 1, origin + 1).toArray();
    Measure measure = measure(new EuclideanDistance(), Primitive.FLOAT, Kernels.FASTEST);
    EmbeddingBlock lefts = block(Primitive.FLOAT, Stream.generate(vectors).limit(50));
    Ranking ranking = Ranking.best(2, false);
    Driver driver = new Driver(measure, ranking, ranking.worstScore(), Long.MAX_VALUE, lefts);
    assertThat(driver.run(Stream.generate(vectors).limit(2000).toList(), 100, false)).hasSize(100);
    assertThat(driver.search.pairs()).isEqualTo(100_000);
    assertThat(driver.search.exactPairs()).isBetween(100L, 1500L);
  }

  @Test
  void aWrongSizeIsNeverDiscardedUnseen() {
    Measure measure = measure(new EuclideanDistance(), Primitive.FLOAT, Kernels.FASTEST);
    EmbeddingBlock lefts = block(Primitive.FLOAT, Stream.generate(() -> new double[2]).limit(5));
    Driver driver = new Driver(measure, Ranking.best(1, false), 1, Long.MAX_VALUE, lefts);
    List<double[]> rights = List.of(new double[2], new double[2], new double[] {9, 9, 9});
    assertThatThrownBy(() -> driver.run(rights, 10, false)).hasMessage("2 and 3");
  }

  @Test
  void positionsFollowSparksOrder() {
    Ranking ascending = new Ranking(false, Ranking.Nulls.FIRST, 1, false);
    Ranking descending = new Ranking(true, Ranking.Nulls.LAST, 1, false);
    List<Double> scores =
        Arrays.asList(
            null, Double.NEGATIVE_INFINITY, -2.0, -1.0, 0.0, Double.POSITIVE_INFINITY, Double.NaN);
    assertThat(scores.stream().map(ascending::position)).isSorted().doesNotHaveDuplicates();
    assertThat(scores.stream().map(score -> -descending.position(score))).isSorted();
    assertThat(ascending.position(-0.0)).isEqualTo(ascending.position(0.0));
  }

  private static final class Driver implements BlockSearch.Rows<Integer> {
    private final BlockSearch<Integer> search;
    private final Ranking ranking;
    private final long limit;
    private final Primitive precision;
    private int first;

    Driver(Measure measure, Ranking ranking, double bound, long limit, EmbeddingBlock lefts) {
      this.ranking = ranking;
      this.limit = limit;
      precision = lefts.precision();
      search = new BlockSearch<>(measure, ranking, bound, lefts, this);
    }

    static boolean isCandidate(int left, int right) {
      return (left + right) % 11 != 10;
    }

    List<Match<Integer>> run(List<double[]> rights, int blockRows, boolean takesEarly) {
      List<Match<Integer>> found = new ArrayList<>();
      for (first = 0; first < rights.size(); first += blockRows) {
        search.load(block(precision, rights.stream().skip(first).limit(blockRows)));
        while (search.step()) {
          if (takesEarly) {
            search.takeMatches(true).forEachRemaining(found::add);
          }
        }
      }
      search.takeMatches(false).forEachRemaining(found::add);
      return found;
    }

    @Override
    public boolean admits(int left, int right) {
      return isCandidate(left, first + right);
    }

    @Override
    public boolean accepts(int left, int right, Double score) {
      return ranking.position(score) <= limit;
    }

    @Override
    public Integer keep(int right) {
      return first + right;
    }
  }

  private static List<Long> best(List<Long> positions, Ranking ranking) {
    List<Long> sorted = positions.stream().sorted().toList();
    if (!ranking.isLimited() || sorted.size() <= ranking.k()) {
      return sorted;
    }
    return ranking.keepsTies()
        ? sorted.subList(0, sorted.lastIndexOf(sorted.get(ranking.k() - 1)) + 1)
        : sorted.subList(0, ranking.k());
  }

  /** Clouds of near-duplicates around two points. The smallest double stands for a NULL element. */
  private static Supplier<double[]> awkwardVectors(Random random) {
    int size = new int[] {1, 2, 9, 40, 300}[random.nextInt(5)];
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

  private static EmbeddingBlock block(Primitive precision, Stream<double[]> vectors) {
    EmbeddingBlock block = new EmbeddingBlock(precision);
    vectors.forEach(
        values -> {
          if (values == null) {
            block.addNull();
            return;
          }
          byte[] states = new byte[values.length];
          states[0] = values[0] == Double.MIN_VALUE ? Validity.NULL : Validity.VALID;
          block.add(FlatVector.of(Primitive.DOUBLE, values).withValidity(Validity.of(states)));
        });
    return block;
  }

  private static Measure measure(Metric operator, Primitive precision, Kernels kernels) {
    int size = EmbeddingCalculator.ANY_SIZE;
    PairScorer scorer =
        new CalculatorScorer(
            new EmbeddingCalculator(operator, precision, size, kernels),
            (left, right) -> new IllegalArgumentException(left + " and " + right));
    return new Measure(operator, size, scorer, kernels);
  }

  private static Double score(
      Measure measure, EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right) {
    return lefts.isNull(left) || rights.isNull(right)
        ? null
        : measure.scorer().score(lefts, left, rights, right);
  }
}
