package io.arraylane.join.cell;

import io.arraylane.function.metric.Metric;
import io.arraylane.index.Calibrator;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.plan.JoinCost;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.plan.RowGroup;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinMetrics;
import io.arraylane.join.run.MatchList;
import io.arraylane.join.run.Pair;
import io.arraylane.join.run.Progress;
import io.arraylane.join.run.RowFetch;
import io.arraylane.join.run.SearchSpec;
import io.arraylane.join.run.SearchStage;
import io.arraylane.join.run.StoredSide;
import io.arraylane.join.run.TopKMerge;
import io.arraylane.plan.Search;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Jobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;

/**
 * Runs a {@link JoinPlan.ByCell}, on the driver. It searches exactly for a sample of the left rows.
 * Then at each level it trains centroids, calibrates the overlap on the sample, and sends the rows
 * on. The last level's cells are searched in memory, and the result is audited.
 */
public final class CellJoin {
  // The share of the allowed misses that the shuffled levels may cause.
  private static final double SHUFFLE_MISS_SHARE = 0.6;
  private static final int MAX_REGIONS_PER_ROW = 12;
  private static final int MAX_CELLS_PER_ROW = 16;
  // Centroids closer than this share of a threshold's distance would divide what belongs together.
  private static final float MIN_GAP_SHARE = 0.25f;
  private static final double MAX_TRAINING_SHARE = 0.2;
  // Small groups, and pairs that meet twice, make a pair cost so much more than in the exact join.
  private static final double CELL_PAIR_COST = 2;
  // To start on one left row in one cell costs as much as so many pairs.
  private static final double PAIRS_PER_VISIT = 80;
  // Hard rows are promised the recall less 0.15, and each further point costs much more for them.
  private static final double HARD_ROW_DISCOUNT = 0.05;

  /** How it ended. */
  public sealed interface Outcome {
    /** {@code searchAgain} are left rows for which the pairs hold nothing. */
    record Found(RDD<Pair> pairs, Optional<StoredSide> searchAgain) implements Outcome {}

    /** The exact join must run instead. */
    record UseExact(String reason) implements Outcome {}
  }

  private final JoinContext context;
  private final JoinPlan.ByCell plan;
  private final JoinCost exactCost;
  private final StoredSide left;
  private final StoredSide right;
  private final boolean isFirstRound;
  private final double recall;

  /** A later round searches again for the hard rows of the one before, and reports no metrics. */
  public CellJoin(
      JoinContext context,
      JoinPlan.ByCell plan,
      JoinCost exactCost,
      StoredSide left,
      StoredSide right,
      boolean isFirstRound) {
    this.context = context;
    this.plan = plan;
    this.exactCost = exactCost;
    this.left = left;
    this.right = right;
    this.isFirstRound = isFirstRound;
    recall =
        isFirstRound
            ? context.search().recall()
            : Math.max(
                context.search().recall() - HARD_ROW_DISCOUNT, context.search().recall() / 2);
  }

  /** Why a search with a recall cannot use cells, whatever its data. */
  public static Optional<String> whyAlwaysExact(Search search, boolean hasPer) {
    Metric metric = search.score().metric();
    Ranking ranking = search.ranking();
    if (metric.bound().isEmpty()) {
      return Optional.of(
          "only a Euclidean distance, a cosine or an inner product can be approximate");
    } else if (metric.isSimilarity() != search.goal().wantsLargeScores()) {
      return Optional.of("it seeks the farthest rows");
    } else if (ranking.nulls() != Ranking.Nulls.DROPPED || ranking.keepsTies()) {
      return Optional.of("it ranks ties or NULL scores");
    }
    return hasPer
        ? Optional.of("it keeps k matches for each value of a right column")
        : Optional.empty();
  }

  public Outcome run() {
    Sample sample = phase("sampling", () -> new Sample(context, left, right, plan.sampleRows()));
    if (sample.shareSearchedAgain > 0.5) {
      return new Outcome.UseExact("most left rows have fewer than k matches");
    } else if (sample.queries.isEmpty()) {
      return new Outcome.UseExact("a sample of the left rows has too few matches to calibrate on");
    }
    Regions regions = Regions.of(left, right);
    Calibration calibration = new Calibration(context, sample, left);
    for (int level = 1; level <= plan.levels(); level++) {
      Optional<Level> split = split(sample, regions, calibration, level);
      if (split.isEmpty()) {
        return noStructure();
      } else if (routingSeconds(regions, split.get().result()) > exactCost.coreSeconds() / 2) {
        return tooCostly();
      }
      regions = route(regions, split.get(), level);
      calibration = split.get().result().next();
    }
    int k = context.ranking().k();
    CellModel.Recipe recipe =
        recipe(sample, rows -> CellPlanner.cellsFor(rows, k), Double.POSITIVE_INFINITY);
    Overlap overlap = Overlap.of(context.ranking().ranks(), 1, 1, MAX_CELLS_PER_ROW);
    Optional<Level> cells =
        train(
            sample,
            regions,
            calibration,
            recipe,
            rows -> CellPlanner.cellsFor(rows, k) * CellPlanner.TRAINING_ROWS_PER_CELL,
            overlap,
            1,
            "cells");
    return cells.isEmpty() ? noStructure() : search(sample, regions, cells.get());
  }

  /** The centroids of one level, and how the rows overlap among them. */
  private record Level(CellModels models, Calibration.Result result) {}

  /**
   * Trains a shuffled level. Its regions must have room for the copies, whose number is known only
   * after.
   */
  private Optional<Level> split(
      Sample sample, Regions regions, Calibration calibration, int level) {
    int levelsLeft = plan.levels() - level + 1;
    double regionRows = (double) plan.regionRows();
    int maxRegions = CellPlanner.maxRegions(plan.trainingRows());
    double leftRows = (double) left.rows().rows();
    double rightRows = (double) right.rows().rows();
    float rightShare = (float) Math.min(1, 2 * Math.sqrt(leftRows / rightRows));
    Overlap overlap =
        Overlap.of(
            context.ranking().ranks(),
            (float) Math.min(1, 2 * Math.sqrt(rightRows / leftRows)),
            rightShare,
            MAX_REGIONS_PER_ROW);
    double missShare = SHUFFLE_MISS_SHARE * Math.sqrt((double) level / plan.levels());
    double largest =
        (double) regions.groups().stream().mapToLong(RowGroup::rightRows).max().orElseThrow();
    double copies =
        1
            + rightShare
                * (CellPlanner.copiesFor(
                        Math.pow(CellPlanner.regionsFor(largest / regionRows), 1.0 / levelsLeft))
                    - 1);
    for (int attempt = 0; ; attempt++) {
      double assumed = copies;
      CellModel.CellCount count =
          rows ->
              rows <= regionRows
                  ? 1
                  : (int)
                      Math.min(
                          maxRegions,
                          Math.ceil(assumed * Math.pow(rows / regionRows, 1.0 / levelsLeft)));
      Optional<Level> trained =
          train(
              sample,
              regions,
              calibration,
              recipe(sample, count, regionRows),
              rows -> Math.max(8, count.of(rows)) * CellPlanner.TRAINING_ROWS_PER_REGION,
              overlap,
              missShare,
              "regions");
      copies = trained.map(each -> each.result().rightCopies()).orElse(assumed);
      if (attempt == 1 || copies <= 1.25 * assumed) {
        return trained;
      }
    }
  }

  private static CellModel.Recipe recipe(
      Sample sample, CellModel.CellCount cells, double undividedRows) {
    return new CellModel.Recipe(cells, undividedRows, MIN_GAP_SHARE * sample.thresholdDistance);
  }

  private Optional<Level> train(
      Sample sample,
      Regions regions,
      Calibration calibration,
      CellModel.Recipe recipe,
      DoubleUnaryOperator trainingRows,
      Overlap overlap,
      double missShare,
      String what) {
    CellModels models =
        phase(
            "training " + what,
            () ->
                CellModels.train(
                    context,
                    sample.space,
                    regions,
                    recipe,
                    rows -> Math.min(plan.trainingRows(), trainingRows.applyAsDouble(rows))));
    return phase(
            "calibrating " + what, () -> calibration.calibrate(models, overlap, recall, missShare))
        .map(result -> new Level(models, result));
  }

  private double routingSeconds(Regions regions, Calibration.Result result) {
    return context
        .model(left, right)
        .copySeconds(
            (double) regions.groups().stream().mapToLong(RowGroup::leftRows).sum()
                * result.leftCopies(),
            (double) regions.groups().stream().mapToLong(RowGroup::rightRows).sum()
                * result.rightCopies());
  }

  private Regions route(Regions regions, Level split, int level) {
    double regionRows = (double) plan.regionRows();
    double trainingRows =
        level == plan.levels()
            ? CellPlanner.cellsFor(regionRows, context.ranking().k())
                * CellPlanner.TRAINING_ROWS_PER_CELL
            : split.result().rightCopies() * CellPlanner.TRAINING_ROWS_PER_REGION;
    RoutingStage stage =
        new RoutingStage(
            context,
            split.models(),
            split.result().overlap(),
            Math.min(MAX_TRAINING_SHARE, trainingRows / regionRows));
    return phase(
        "sending rows to their regions", () -> stage.route(regions, left.size(), right.size()));
  }

  private Outcome search(Sample sample, Regions regions, Level cells) {
    Calibration.Result result = cells.result();
    int[] firstCells = cells.models().firstCells();
    List<RowGroup> groups = new ArrayList<>();
    for (RowGroup group : regions.groups()) {
      int count = firstCells[groups.size() + 1] - firstCells[groups.size()];
      double share = CellPlanner.shareScored(result.leftCopies(), result.rightCopies(), count);
      groups.add(
          new RowGroup(
              group.left(),
              group.right(),
              group.leftRows(),
              group.rightRows(),
              group.pairs() * share));
    }
    JoinPlan.ByKey tasks =
        context.planner(left.equals(right)).planEachGroup(left.size(), right.size(), groups);
    double copies = (double) groups.stream().mapToLong(RowGroup::leftRows).sum();
    double visits = copies * result.leftCopies();
    if (CELL_PAIR_COST * tasks.cost().pairs() + PAIRS_PER_VISIT * visits
        > (1 - sample.shareSearchedAgain) * exactCost.pairs()) {
      return tooCostly();
    }
    SearchSpec spec =
        SearchSpec.of(
            context,
            context.model(left, right),
            true,
            context.search().outer() || context.ranking().ranks());
    RDD<MatchList> merged =
        TopKMerge.mergeWithRepeats(
            spec,
            left,
            context.model(left, right).withMerge(tasks.cost(), copies),
            new RegionSearch(spec, cells.models(), result.overlap()).search(regions, tasks));
    Audit audit =
        phase(
            "merging and checking the matches",
            () -> new Audit(spec, sample, left, right, merged, recall));
    Calibrator.Estimate measured = audit.recall();
    if (measured.upperLimit() < recall) {
      return new Outcome.UseExact("the approximate search found too few of a sample's matches");
    }
    Optional<StoredSide> rejected = phase("picking the rows to search again", audit::rejected);
    if (isFirstRound) {
      JoinMetrics metrics = context.metrics();
      metrics.describe(plan, Optional.empty());
      metrics.set(JoinMetrics.Metric.REGIONS, regions.count());
      metrics.set(JoinMetrics.Metric.CELLS, firstCells[regions.count()]);
      metrics.set(
          JoinMetrics.Metric.SEARCHED_AGAIN, rejected.map(rows -> rows.rows().rows()).orElse(0L));
      // Under a threshold the sample may have no true pair. The calibration's own pairs then count.
      metrics.set(
          JoinMetrics.Metric.RECALL,
          (long) (1000 * (measured.rows() > 0 ? measured.recall() : result.recall())));
    }
    return new Outcome.Found(
        RowFetch.pairs(new SearchStage.Matches(spec, audit.accepted()), right), rejected);
  }

  private static Outcome noStructure() {
    return new Outcome.UseExact("the vectors cluster too little for cells to reach this recall");
  }

  private static Outcome tooCostly() {
    return new Outcome.UseExact("at this recall, cells would save too little on these vectors");
  }

  private <T> T phase(String name, Supplier<T> jobs) {
    return Jobs.describing(left.rows().context(), Progress.of(name), jobs);
  }
}
