package io.arraylane.cluster;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.BlockSearch;
import io.arraylane.search.CalculatorScorer;
import io.arraylane.search.Formula;
import io.arraylane.search.Goal;
import io.arraylane.search.Measure;
import io.arraylane.search.PairCondition;
import io.arraylane.search.PairGroup;
import io.arraylane.search.Ranking;
import io.arraylane.search.SearchRows;
import io.arraylane.search.SearchStats;
import io.arraylane.search.TopK;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the nearest centroid of each row of a block, among centroids that arrive a block at a time.
 * It compares distances exactly as {@code array_distance} gives them, and a tie goes to the lower
 * cluster. A centroid's id is its cluster, and its payload is its group. For one thread.
 */
public final class Assignment {
  private static final Goal NEAREST = Goal.best(Ranking.best(1, false), Formula.SCORE);
  private static final double MARGIN = 1.0001;

  private final SearchRows<Integer> rows;
  private final TopK<Integer> nearest;
  private final SearchStats stats = new SearchStats();
  private final BlockSearch<Integer> search;
  private int[] searchOrder;

  public Assignment(SearchRows<Integer> rows, Primitive precision, Kernels kernels) {
    this.rows = rows;
    searchOrder = IntStream.range(0, rows.count()).toArray();
    nearest = new TopK<>(rows, NEAREST.ranking(), true);
    search =
        new BlockSearch<>(
            measure(precision, kernels), NEAREST, PairCondition.always(true), nearest, stats);
  }

  private static Measure measure(Primitive precision, Kernels kernels) {
    Metric metric = new EuclideanDistance();
    CalculatorScorer scorer =
        new CalculatorScorer(
            new EmbeddingCalculator(metric, precision, ANY_SIZE, kernels),
            (left, right) ->
                new IllegalArgumentException("Sizes %d and %d".formatted(left, right)));
    return new Measure(metric, ANY_SIZE, scorer, kernels);
  }

  /**
   * Takes centroids that were found for some rows before the first scan. The search then rules out
   * farther ones from its start. It goes through the rows by that distance, since it can drop a
   * tile early only if it can for all of the tile's rows.
   */
  public void startFrom(List<Member> rough) {
    double[] limits = new double[rows.count()];
    for (Member near : rough) {
      // The margin covers the rounding of the score, so that this centroid is found again.
      limits[near.row()] = near.distance() * MARGIN + Float.MIN_NORMAL;
      // A FLOAT score beyond the range is infinite, and would not come in under any limit.
      if (limits[near.row()] < Float.MAX_VALUE) {
        long position = NEAREST.ranking().position(limits[near.row()]);
        nearest.cutoffs().admit(near.row(), position, Long.MAX_VALUE);
      }
    }
    searchOrder =
        Arrays.stream(searchOrder)
            .boxed()
            .sorted(Comparator.comparingDouble(row -> limits[row]))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  /** Scores a block of centroids. {@code checkCancelled} is called often. */
  public void scan(SearchRows<Integer> centroids, Runnable checkCancelled) {
    PairGroup all = new PairGroup(searchOrder, IntStream.range(0, centroids.count()).toArray());
    search.load(centroids, List.of(all).iterator());
    while (search.step()) {
      checkCancelled.run();
    }
  }

  /** The rows, by cluster and then by id. */
  public List<Member> members() {
    List<Member> members = new ArrayList<>();
    nearest
        .matches()
        .forEachRemaining(
            match ->
                members.add(
                    new Member(match.row(), (int) match.otherId(), match.other(), match.score())));
    members.sort(Member.order(rows));
    return members;
  }

  public long pairs() {
    return stats.pairs();
  }
}
