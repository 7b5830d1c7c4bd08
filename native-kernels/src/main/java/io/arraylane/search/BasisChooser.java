package io.arraylane.search;

import io.arraylane.kernel.Tiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Chooses how many principal axes a search multiplies along, by searching a sample. Real embeddings
 * vary mostly along a few, and those rule out nearly every pair. Data without structure gets none.
 */
public final class BasisChooser {
  /** How many rows of each side are worth sampling. */
  public static final int SAMPLE_ROWS = 4096;

  private static final int TRIAL_LEFTS = 192;
  private static final int MAX_SIZE = 4096;
  private static final int MAX_AXES = 256;
  private static final int AXES_STEP = 16;

  // Training runs on one core, and on code that is not yet compiled.
  private static final int WORK_PER_TRAINING = 50;

  /**
   * The whole search.
   *
   * @param rivals how many right rows a left row meets
   * @param projections how many times an embedding is turned into an image
   */
  public record Job(double pairs, double rivals, double projections) {}

  private BasisChooser() {}

  /** Whether so much work could repay the search for axes. */
  public static boolean mayPay(Measure measure, double pairs, int size) {
    double training =
        PrincipalAxes.cost(SAMPLE_ROWS, size, mostAxes(size))
            + 4.0 * TRIAL_LEFTS * SAMPLE_ROWS * size;
    return measure.metric().bound().isPresent()
        && mostAxes(size) > 0
        && size <= MAX_SIZE
        && pairs * size > WORK_PER_TRAINING * training;
  }

  private static int mostAxes(int size) {
    return Math.min(MAX_AXES, size / 2 / AXES_STEP * AXES_STEP);
  }

  /**
   * Nothing where no rotation pays. The samples are in random order, and may be the same object.
   */
  public static <T> Optional<Basis> choose(
      Measure measure,
      Goal goal,
      SearchRows<T> lefts,
      SearchRows<T> rights,
      List<PairGroup> groups,
      Job job) {
    int tried = Math.min(TRIAL_LEFTS, lefts.count() / 4);
    Optional<Basis> plain =
        Basis.around(lefts.embeddings(), measure)
            .filter(each -> mayPay(measure, job.pairs(), each.size()));
    if (plain.isEmpty() || tried < Tiles.ROWS || rights.count() < 2 * tried) {
      return Optional.empty();
    }
    // The rows on trial stay out of the training, as nearly all real rows do.
    List<PairGroup> trial =
        groups.stream()
            .map(
                each ->
                    new PairGroup(
                        Arrays.stream(each.lefts()).filter(row -> row < tried).toArray(),
                        Arrays.stream(each.rights()).filter(row -> row >= tried).toArray()))
            .toList();
    double rivals = trial.stream().mapToDouble(PairGroup::pairs).sum() / tried;
    if (rivals < 1) {
      return Optional.empty();
    }
    Basis all =
        fit(plain.get(), measure, List.of(lefts, rights).stream().distinct().toList(), tried);
    Goal scaled = scaled(goal, rivals / job.rivals());
    TopK<T> cutoffs = new TopK<>(lefts, scaled.ranking(), false);
    search(
        measure,
        scaled,
        plain.get(),
        PairCondition.always(scaled.ranking().isLimited()),
        cutoffs,
        rights,
        trial);

    Basis best = null;
    double leastCost = 0.85 * all.size();
    for (int depth = all.depth(); depth > 0; depth = depth * 5 / 6 / AXES_STEP * AXES_STEP) {
      Basis basis = all.truncated(depth);
      SearchStats stats =
          search(measure, scaled, basis, PairCondition.always(false), cutoffs, rights, trial);
      double surviving = (double) stats.survivors / (double) Math.max(1, stats.pairs);
      double cost =
          SearchStats.costPerPair(basis, surviving)
              + job.projections() / job.pairs() * depth * basis.size();
      if (cost < leastCost) {
        best = basis;
        leastCost = cost;
      } else if (SearchStats.costPerPair(basis, surviving) - depth > leastCost) {
        break;
      }
    }
    return Optional.ofNullable(best);
  }

  /** The same demands on fewer rows. While a search runs, its cutoffs lag behind the final ones. */
  private static Goal scaled(Goal goal, double share) {
    Ranking ranking = goal.ranking();
    if (!ranking.ranks()) {
      return new Goal(
          Ranking.best(Ranking.ALL, ranking.largestFirst()), goal.formula(), goal.bound());
    }
    int k = (int) Math.ceil(Math.min(1, 2.5 * share) * ranking.k());
    return Goal.best(Ranking.best(Math.max(1, k), goal.wantsLargeScores()), Formula.SCORE);
  }

  private static <T> Basis fit(
      Basis plain, Measure measure, List<SearchRows<T>> samples, int from) {
    ScoreBound bound =
        new ScoreBound(plain, measure, Goal.best(Ranking.best(1, true), Formula.SCORE));
    List<float[]> rows = new ArrayList<>();
    for (SearchRows<T> sample : samples) {
      for (int row = from;
          row < Math.min(sample.count(), from + SAMPLE_ROWS / samples.size());
          row++) {
        float[][] image = {bound.newImage()};
        bound.project(sample.embeddings(), new int[] {row}, 0, 1, false, image);
        if (!Float.isNaN(ScoreBound.norm(image[0]))) {
          rows.add(image[0]);
        }
      }
    }
    return new Basis(
        plain.origin(),
        PrincipalAxes.of(rows, plain.size(), mostAxes(plain.size()), measure.kernels()));
  }

  private static <T> SearchStats search(
      Measure measure,
      Goal goal,
      Basis basis,
      PairCondition<T> condition,
      TopK<T> lefts,
      SearchRows<T> rights,
      List<PairGroup> trial) {
    SearchStats stats = new SearchStats();
    BlockSearch<T> search =
        new BlockSearch<>(measure, goal, Optional.of(basis), condition, lefts, stats);
    search.load(rights, trial.iterator());
    search.finish();
    return stats;
  }
}
