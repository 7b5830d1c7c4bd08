package io.arraylane.search;

import io.arraylane.function.metric.BitDistance;
import io.arraylane.kernel.Kernels;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Chooses a search's {@link PairFilter}, and changes it as the search shows its size and its data.
 * Every filter gives the same result. A quicker kind of tile has looser bounds, and so lets through
 * more pairs, which costs time for each row. So it pays only once a row is in enough pairs:
 *
 * <ol>
 *   <li>A search starts with tiles of floats.
 *   <li>When it has grown, it goes on with 16-bit tiles.
 *   <li>When it has grown further, it multiplies only along the principal axes, if a trial is good.
 * </ol>
 *
 * <p>If a filter lets too many pairs through, the search takes a step back, and stays there.
 *
 * <p>An approximate search starts with 16-bit tiles. Its bounds need only be very likely to hold,
 * which makes them tight enough.
 */
final class FilterChooser<T> {
  // Below this size, 16-bit tiles save less than their looser bounds cost.
  private static final int MIN_SIZE_FOR_SHORTS = 96;

  // What the looser bounds cost for each of a row's best k, in multiplications that they must save.
  private static final int WORK_PER_MATCH_FOR_SHORTS = 60_000;

  // To score a pair exactly takes as long as 16-bit tiles save on this many pairs.
  private static final int PAIRS_PER_FALSE_POSITIVE = 32;

  // Axes are tried if that adds at most an eighth to the work, and again at eight times the work.
  private static final int WORK_PER_TRIAL = 8;

  // With fewer left rows in a group, to project a right row costs more than it saves.
  private static final int MIN_LEFTS_FOR_AXES = 2048;

  // While a top-k list first fills, any filter lets many pairs through. This many for each of k.
  private static final int FIRST_FALSE_POSITIVES = 16;
  private static final int FIRST_SURVIVORS = 128;

  private final Kernels kernels;
  private final Goal goal;
  private final EmbeddingBlock lefts;
  private final SearchStats stats;
  private final boolean isEager;
  private final boolean isApproximate;

  // Null if the metric has no bound.
  private final ScoreBound plain;
  private final AxesChooser axesChooser;

  // Null while no axes are in use.
  private ScoreBound rotated;
  private boolean usesShorts;
  private boolean mayUseShorts;
  private PairFilter<T> filter;

  // The pairs of all groups so far, and how many of them are due before axes are tried.
  private double pairs;
  private double pairsForAxes;

  // The stats when the filter was chosen.
  private long pairsBefore;
  private long survivorsBefore;
  private long falsePositivesBefore;

  /** An eager one tries each filter however small the search is. */
  FilterChooser(
      Measure measure,
      Goal goal,
      ScoreBound plain,
      SearchRows<T> leftRows,
      SearchStats stats,
      boolean isEager) {
    kernels = measure.kernels();
    this.goal = goal;
    this.plain = plain;
    lefts = leftRows.embeddings();
    isApproximate = leftRows.cells() != null;
    this.stats = stats;
    this.isEager = isEager;
    if (plain == null) {
      axesChooser = null;
      filter = bitFilter(measure.metric().onBits().orElse(null));
    } else {
      axesChooser = new AxesChooser(plain, kernels, goal, lefts);
      pairsForAxes = WORK_PER_TRIAL * axesChooser.cost() / plain.size();
      pairsForAxes = isEager && Double.isFinite(pairsForAxes) ? 0 : pairsForAxes;
      mayUseShorts =
          isEager || (plain.size() >= MIN_SIZE_FOR_SHORTS && kernels.shortTiles().isFaster());
    }
  }

  private PairFilter<T> bitFilter(BitDistance metric) {
    int row = IntStream.range(0, lefts.count()).filter(lefts::isComplete).findFirst().orElse(-1);
    return metric == null || goal.wantsLargeScores() || row < 0
        ? null
        : new BitFilter<>(metric, lefts.size(row), lefts);
  }

  /** Takes note of a group that is about to be searched. */
  void expect(Directions<T> directions, int leftRows, int rightRows) {
    if (plain == null) {
      return;
    }
    pairs += (double) leftRows * rightRows / (directions.isOneBlock() ? 2 : 1);
    double pairsPerRow = pairs / lefts.count();
    if (mayUseShorts
        && !usesShorts
        && (isEager
            || isApproximate
            || pairsPerRow * plain.size() >= (double) WORK_PER_MATCH_FOR_SHORTS * k())) {
      usesShorts = true;
      filter = null;
    }
    // In a symmetric search, each block of right rows starts afresh and meets only these left rows.
    double rowsMet = directions.isSymmetric() ? Math.min(2 * pairsPerRow, leftRows) : pairsPerRow;
    if (rotated == null
        && pairs >= pairsForAxes
        && (isEager
            || (leftRows >= MIN_LEFTS_FOR_AXES && axesChooser.mayPay(directions, rowsMet)))) {
      pairsForAxes = WORK_PER_TRIAL * pairs;
      double imagesPerPair = isEager ? 0 : 1.0 / leftRows + 1 / pairsPerRow;
      Optional<ScoreBound> found = axesChooser.choose(directions, rowsMet, imagesPerPair);
      if (found.isPresent()) {
        rotated = found.get();
        filter = null;
      }
    }
  }

  private int k() {
    return goal.ranking().ranks() ? goal.ranking().k() : 0;
  }

  /** The filter for the next batch, or null if the metric has none. */
  PairFilter<T> current() {
    if (plain != null && (filter == null || stepsBack())) {
      ScoreBound bound = rotated == null ? plain : rotated;
      TileFormat format =
          usesShorts
              ? new TileFormat.Shorts(
                  kernels.shortTiles(), kernels.tiles().width(), bound.depth(), !isApproximate)
              : new TileFormat.Floats(kernels.tiles(), bound.depth());
      filter = new TileFilter<>(bound, kernels.tiles(), format, lefts.count(), stats);
      stats.axes = rotated == null ? stats.axes : rotated.depth();
      pairsBefore = stats.pairs;
      survivorsBefore = stats.survivors;
      falsePositivesBefore = stats.falsePositives;
    }
    return filter;
  }

  private boolean stepsBack() {
    double filtered = (double) (stats.pairs - pairsBefore);
    double matches = (k() + 1.0) * lefts.count();
    if (rotated != null) {
      // The right rows may not resemble the sample, or a condition may keep the cutoffs low.
      double saved = filtered * (plain.size() - rotated.depth());
      double allowed = saved / AxesChooser.survivorCost(plain.size()) + FIRST_SURVIVORS * matches;
      if (stats.survivors - survivorsBefore > allowed) {
        rotated = null;
        pairsForAxes = Double.POSITIVE_INFINITY;
        return true;
      }
    } else if (usesShorts) {
      // In tight clusters, 16 bits cannot tell a row's neighbours apart.
      double allowed = filtered / PAIRS_PER_FALSE_POSITIVE + FIRST_FALSE_POSITIVES * matches;
      if (stats.falsePositives - falsePositivesBefore > allowed) {
        usesShorts = false;
        mayUseShorts = false;
        return true;
      }
    }
    return false;
  }
}
