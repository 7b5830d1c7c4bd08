package io.arraylane.search;

import static io.arraylane.search.Searches.METRICS;
import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;
import static io.arraylane.search.Searches.score;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An approximate search finds the best of the pairs that share a cell, and each of them once. */
class ApproximateSearchTest {
  private static final int ROWS = 400;
  private static final int SIZE = 256;
  private static final int K = 5;
  // Spread over several words of a row's set.
  private static final int[] CELLS = {0, 63, 64, 130, 700};

  @Test
  void forEveryMetricAndKindOfElement() {
    Random random = new Random(1);
    List<Supplier<double[]>> sources =
        List.of(
            Searches.structured(random, SIZE, 0),
            Searches.structured(random, SIZE, 100),
            // The rounding errors of equal elements do not cancel.
            around(random, () -> random.nextBoolean() ? 1 : -1),
            around(random, () -> random.nextInt(3)),
            around(random, () -> random.nextInt(20) == 0 ? 1 : 0));
    for (Supplier<double[]> source : sources) {
      List<double[]> embeddings = Stream.generate(source).limit(ROWS).toList();
      METRICS.forEach(metric -> check(metric, embeddings));
    }
  }

  /** Embeddings that have most elements in common with one of two others. */
  private static Supplier<double[]> around(Random random, DoubleSupplier element) {
    List<double[]> centres =
        Stream.generate(() -> DoubleStream.generate(element).limit(SIZE).toArray())
            .limit(2)
            .toList();
    return () ->
        Arrays.stream(centres.get(random.nextInt(2)))
            .map(value -> random.nextInt(8) == 0 ? element.getAsDouble() : value)
            .toArray();
  }

  private static void check(Metric metric, List<double[]> embeddings) {
    int[][] cells = new int[ROWS][];
    Arrays.setAll(
        cells,
        row ->
            new Random(Arrays.hashCode(embeddings.get(row)))
                .ints(2, 0, CELLS.length)
                .map(at -> CELLS[at])
                .distinct()
                .sorted()
                .toArray());
    SearchRows<Integer> rows = rows(Primitive.FLOAT, embeddings);
    rows.putInCells(cells);
    Measure measure = measure(metric, Primitive.FLOAT, Kernels.FASTEST);
    Ranking ranking = Ranking.best(K, metric.isSimilarity());
    TopK<Integer> best = new TopK<>(rows, ranking, false);
    SearchStats stats = new SearchStats();
    BlockSearch<Integer> search =
        new BlockSearch<>(
            measure, Goal.best(ranking, Formula.SCORE), PairCondition.always(true), best, stats);
    search.loadSymmetric(
        best, Arrays.stream(CELLS).mapToObj(cell -> group(cells, cell)).iterator());
    search.finish();

    assertThat(stats.multiplications).as("tiles ran").isPositive();
    assertThat(best.takeByRow())
        .toIterable()
        .hasSize(ROWS)
        .allSatisfy(
            matches -> {
              int row = matches.get(0).row();
              List<Long> expected =
                  IntStream.range(0, ROWS)
                      .filter(
                          other ->
                              Arrays.stream(cells[row])
                                  .anyMatch(cell -> liesIn(cells[other], cell)))
                      .boxed()
                      .sorted(byScore(measure, ranking, rows, row))
                      .limit(K)
                      .map(Integer::longValue)
                      .toList();
              assertThat(matches.stream().map(TopK.Match::otherId))
                  .as("%s, row %d", metric, row)
                  .containsExactlyInAnyOrderElementsOf(expected);
            });
  }

  private static Comparator<Integer> byScore(
      Measure measure, Ranking ranking, SearchRows<Integer> rows, int row) {
    long[] positions = new long[ROWS];
    Arrays.setAll(positions, other -> ranking.position(score(measure, rows, row, rows, other)));
    return Comparator.comparingLong(other -> positions[other]);
  }

  private static PairGroup group(int[][] cells, int cell) {
    int[] members = IntStream.range(0, ROWS).filter(row -> liesIn(cells[row], cell)).toArray();
    return new PairGroup(members, members, cell);
  }

  private static boolean liesIn(int[] cells, int cell) {
    return Arrays.binarySearch(cells, cell) >= 0;
  }
}
