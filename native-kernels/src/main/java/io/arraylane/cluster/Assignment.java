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
import java.util.Comparator;
import java.util.List;

/**
 * Finds the nearest centroid of each row of a block, among centroids that arrive a block at a time.
 * It compares distances exactly as {@code array_distance} gives them, and a tie goes to the lower
 * cluster. A centroid's id is its cluster, and its payload is its group. For one thread.
 */
public final class Assignment {
  private static final Goal NEAREST = Goal.best(Ranking.best(1, false), Formula.SCORE);

  /** A row of the block, with its nearest centroid. */
  public record Member(int row, int cluster, int group, double distance) {}

  private final SearchRows<Integer> rows;
  private final TopK<Integer> nearest;
  private final SearchStats stats = new SearchStats();
  private final BlockSearch<Integer> search;

  public Assignment(SearchRows<Integer> rows, Primitive precision, Kernels kernels) {
    this.rows = rows;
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
   * Takes a distance within which the row is known to have a centroid. The search can then rule out
   * farther centroids from its start.
   */
  public void limit(int row, double distance) {
    nearest.cutoffs().admit(row, NEAREST.ranking().position(distance), Long.MAX_VALUE);
  }

  /** Scores these pairs of rows and centroids. {@code checkCancelled} is called often. */
  public void scan(SearchRows<Integer> centroids, List<PairGroup> pairs, Runnable checkCancelled) {
    search.load(centroids, pairs.iterator());
    while (search.step()) {
      checkCancelled.run();
    }
  }

  /**
   * The rows that were scored against any centroid, by cluster and then by id. So sums over them do
   * not depend on the order in which the rows arrived.
   */
  public List<Member> members() {
    List<Member> members = new ArrayList<>();
    nearest
        .matches()
        .forEachRemaining(
            match ->
                members.add(
                    new Member(match.row(), (int) match.otherId(), match.other(), match.score())));
    members.sort(
        Comparator.comparingInt(Member::cluster).thenComparingLong(each -> rows.id(each.row())));
    return members;
  }

  public long pairs() {
    return stats.pairs();
  }
}
