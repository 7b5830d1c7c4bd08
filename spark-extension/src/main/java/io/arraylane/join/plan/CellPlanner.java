package io.arraylane.join.plan;

import java.util.stream.IntStream;

/** Plans an approximate join, and predicts its cost from what real embeddings have needed. */
public record CellPlanner(CostModel model, double recall) {
  /** The most that the calibration sample brings to the driver. */
  public static final long SAMPLE_BYTES = 32 << 20;

  /** How many of a sampled row's true matches are kept. */
  public static final int MATCHES_PER_SAMPLE = 4;

  /**
   * Rough centroids serve nearly as well as finished ones, and calibration makes up the difference.
   */
  public static final int TRAINING_ROWS_PER_REGION = 192;

  /** The same for the cells of a region, of which there are many more. */
  public static final int TRAINING_ROWS_PER_CELL = 12;

  /** So many training rows keep a task busy for some seconds. */
  public static final int TRAINING_ROWS_PER_TASK = 100_000;

  // Up to so many blocks, to load each block for every other costs less than to shuffle copies.
  private static final int MAX_UNSPLIT_BLOCKS = 3;
  // Regions are uneven, and nearly all should fit in a task.
  private static final double REGION_FILL = 0.55;
  private static final int MIN_SAMPLE_ROWS = 400;
  private static final int MAX_SAMPLE_ROWS = 4000;
  // How many cells of a region a row lies in, and how much larger than the mean those cells are.
  private static final double CELLS_PER_ROW = 5;
  private static final double CELL_SKEW = 1.3;
  // The jobs that train, calibrate and check, as a number of tasks in a row.
  private static final int PLANNING_TASKS = 20;

  /** How many cells suit so many right rows. More would cost more to find than they save. */
  public static int cellsFor(double rows, int k) {
    return (int) Math.min(1.4 * Math.sqrt(rows), rows / Math.max(24, k));
  }

  /**
   * The share of a region's pairs that is scored, if its left and right rows lie in so many of its
   * cells.
   */
  public static double shareScored(double leftCopies, double rightCopies, double cells) {
    return cells <= 1 ? 1 : leftCopies * rightCopies * CELL_SKEW / cells;
  }

  /** How many of so many regions a row usually lies in. */
  public static double copiesFor(double regions) {
    return regions <= 1 ? 1 : 1 + 0.45 * Math.log(regions);
  }

  /**
   * @param largestGroup the most right rows that have one key, or all of them
   * @param pairs how many pairs have equal keys
   */
  public JoinPlan.ByCell plan(long largestGroup, double pairs) {
    SideSize left = model.left();
    SideSize right = model.right();
    double blockBytes = (double) model.cluster().blockBytes();
    double capacity =
        model.shape().isSelf()
            ? 2 * blockBytes / model.leftRowMemory()
            : blockBytes / model.rightRowMemory();
    long regionRows = (long) Math.max(64, REGION_FILL * capacity);
    int trainingRows = (int) Math.max(512, blockBytes / ((double) right.size() * Float.BYTES + 64));
    double blocks = (double) largestGroup / capacity * (model.shape().isSelf() ? 2 : 1);
    double regions =
        blocks <= MAX_UNSPLIT_BLOCKS ? 1 : regionsFor((double) largestGroup / (double) regionRows);
    int levels = (int) Math.ceil(Math.log(regions) / Math.log(maxRegions(trainingRows)));
    // Each level copies the copies of the one before.
    double perLevel = copiesFor(Math.pow(regions, 1.0 / Math.max(1, levels)));
    // Without a shuffle, a left row is searched for once for each block of right rows.
    double copies =
        levels == 0
            ? Math.max(1, model.shape().isSelf() ? (blocks + 1) / 2 : blocks)
            : Math.pow(perLevel, levels);

    double sampleBytes = (1 + MATCHES_PER_SAMPLE) * ((double) right.size() * Float.BYTES + 64);
    // A high recall can be shown only on a sample in which a few rows may fail.
    double wanted =
        Math.max(
            Math.max(MIN_SAMPLE_ROWS, 10 / (1 - recall)),
            Math.min(MAX_SAMPLE_ROWS, (double) left.rows() / 300));
    int sampleRows =
        (int) Math.min(Math.min(wanted, SAMPLE_BYTES / sampleBytes), (double) left.rows() / 8);

    double lefts = (double) left.rows() * copies;
    double rights = model.shape().isSelf() ? 0 : (double) right.rows() * (levels == 0 ? 1 : copies);
    double rowsInRegion = levels == 0 ? (double) largestGroup : (double) regionRows;
    double cells = Math.max(1, cellsFor(rowsInRegion, model.shape().ranking().k()));
    double share = shareScored(CELLS_PER_ROW, CELLS_PER_ROW, cells);
    double cellPairs =
        Math.min(pairs, (levels == 0 ? (double) left.rows() : lefts) * rowsInRegion * share)
            / (model.shape().isSelf() ? 2 : 1);
    double samplePairs = 1.3 * pairs * sampleRows / (double) Math.max(1, left.rows());
    double overhead =
        3 * model.rowSeconds(right, (double) right.rows())
            + model.pairSeconds(3 * (lefts + rights) * cells);
    double search =
        model.pairSeconds(cellPairs + samplePairs)
            + model.copySeconds(lefts, rights) * (levels == 0 ? 0.5 : 1)
            + Math.min(1, model.cluster().scale()) * overhead;
    int tasks =
        (int)
            Math.min(
                JoinPlanner.MAX_TASKS,
                Math.max(
                    model.cluster().cores(),
                    model.cluster().blocksFor(lefts * model.leftRowMemory() / 2)));
    double planning = PLANNING_TASKS * model.taskOverhead() * model.cluster().cores();
    double allLevels =
        IntStream.range(0, levels).mapToDouble(level -> Math.pow(perLevel, -level)).sum();
    double routed = allLevels * (lefts * left.rowBytes() + rights * right.rowBytes());
    double matchBytes = model.matchBytes(lefts + (double) left.rows(), rowsInRegion);
    double loaded = lefts * left.rowBytes() + rights * right.rowBytes();
    JoinCost cost =
        new JoinCost(
            cellPairs + samplePairs,
            routed + matchBytes,
            Math.max(routed, loaded)
                + (levels == 0 ? 0 : model.storing().shuffleWrite())
                + 3 * right.bytes()
                + matchBytes,
            2 * blockBytes,
            tasks,
            Math.min(BlockPlanner.TASK_SECONDS, search / tasks),
            search + planning);
    return new JoinPlan.ByCell(
        levels,
        regionRows,
        trainingRows,
        sampleRows,
        cost.plus(model.storing()).plus(model.fetchingPayloads(true)));
  }

  /** How many regions one task can train. */
  public static int maxRegions(int trainingRows) {
    return Math.max(2, trainingRows / 8);
  }

  /** Enough regions to hold so many regions' worth of rows, with their copies. */
  public static double regionsFor(double withoutCopies) {
    double regions = withoutCopies;
    for (int step = 0; step < 4; step++) {
      regions = withoutCopies * copiesFor(regions);
    }
    return regions;
  }

  /** Whether the plan is so much cheaper that it is worth the risk of having to drop it. */
  public static boolean beats(JoinPlan.ByCell plan, JoinPlan exact) {
    return plan.sampleRows() >= 32 && 1.2 * plan.cost().coreSeconds() < exact.cost().coreSeconds();
  }
}
