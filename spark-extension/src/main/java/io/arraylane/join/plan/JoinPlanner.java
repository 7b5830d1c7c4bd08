package io.arraylane.join.plan;

import io.arraylane.shuffle.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Chooses a {@link JoinPlan} from the sizes of the sides, the search and the cluster. It runs no
 * job and needs no session. Work is cut by bytes and pairs: a task holds at most two blocks of
 * rows, and takes about a minute at most.
 */
public record JoinPlanner(Cluster cluster, JoinShape shape) {
  /** Spark's scheduler and shuffle do not cope with many more. A larger join has longer tasks. */
  public static final int MAX_TASKS = 200_000;

  // Against so few rows a search costs no more than a scan, so spreading it out gains nothing.
  private static final int FEW_ROWS = 256;
  // Against more, a few partitions that hold most of the rows would leave cores idle for long.
  private static final int MANY_ROWS = 2048;
  // A task's cutoffs improve as it goes on, and each task adds k matches for a row to the merge.
  private static final int BLOCKS_PER_STREAM = 4;

  // A merge holds all of a row's matches in memory, with any payloads that they carry.
  private static final int MAX_WIDE_MATCHES = 128;

  // In more dimensions, nearly every box touches every other.
  private static final int MAX_BOX_DIMENSIONS = 8;
  // For each of a row's k matches.
  private static final int PAIRS_IN_A_BOX = 50;

  /** A plan that leaves the left side unshuffled, if one suits. */
  public Optional<JoinPlan.Broadcast> broadcastRight(SideEstimate estimate, SideSize right) {
    SideSize left = guessed(estimate, right);
    CostModel model = new CostModel(cluster, shape, left, right);
    // The left rows have no ids that would survive a retry, so there can be no merge.
    if (shape.hasPer()
        || right.bytes() > (double) cluster.blockBytes()
        || !hasEnoughPartitions(estimate, right)) {
      return Optional.empty();
    }
    double passes =
        Math.max(
            estimate.partitions(), cluster.blocksFor((double) left.rows() * model.leftRowMemory()));
    double seconds =
        model.matchSeconds((double) left.rows(), (double) right.rows())
            + model.rowSeconds(right, passes * (double) right.rows());
    double memory =
        Math.min((double) cluster.blockBytes(), (double) left.rows() * model.leftRowMemory())
            + right.bytes();
    return broadcast(
        false, model, estimate.partitions(), passes * right.bytes(), 0, memory, seconds);
  }

  /** A plan that leaves the right side unshuffled, if one suits. */
  public Optional<JoinPlan.Broadcast> broadcastLeft(SideSize left, SideEstimate estimate) {
    SideSize right = guessed(estimate, left);
    CostModel model = new CostModel(cluster, shape, left, right);
    double memory = (double) left.rows() * model.leftRowMemory();
    if (memory > (double) cluster.blockBytes() || !hasEnoughPartitions(estimate, left)) {
      return Optional.empty();
    }
    boolean isMerged = shape.needsMerge(true);
    double byTime = 2 * model.pairSeconds(pairs(left, right)) / BlockPlanner.TASK_SECONDS;
    int streams =
        (int)
            Math.max(
                Math.max(byTime, cluster.cores()),
                cluster.blocksFor(right.bytes() / BLOCKS_PER_STREAM));
    int tasks =
        isMerged
            ? Math.min(estimate.partitions(), cluster.inWholeWaves(streams))
            : estimate.partitions();
    double searches = (double) left.rows() * tasks;
    // Each match takes its right payload to the merge, which must cost less than storing the side.
    boolean isWide = isMerged && shape.showsRight() && !estimate.hasNarrowPayload();
    int k = shape.ranking().k();
    if (isWide
        && (k > MAX_WIDE_MATCHES || searches * k > (double) Math.max(right.rows(), MANY_ROWS))) {
      return Optional.empty();
    }
    double rights = (double) right.rows() / Math.max(1, tasks);
    double seconds = model.matchSeconds(searches, rights) + model.rowSeconds(left, searches);
    double matchBytes = isMerged ? model.matchBytes(searches, rights) : 0;
    return broadcast(
        true,
        model,
        tasks,
        tasks * left.bytes(),
        matchBytes,
        memory + (double) cluster.blockBytes(),
        seconds);
  }

  private Optional<JoinPlan.Broadcast> broadcast(
      boolean holdsLeft,
      CostModel model,
      int tasks,
      double read,
      double matchBytes,
      double memory,
      double otherSeconds) {
    double pairs = pairs(model.left(), model.right());
    double seconds = model.pairSeconds(pairs) + otherSeconds;
    double taskSeconds = seconds / Math.max(1, tasks);
    JoinCost search =
        new JoinCost(pairs, matchBytes, read + matchBytes, memory, tasks, taskSeconds, seconds);
    return Optional.of(
            new JoinPlan.Broadcast(
                holdsLeft, search.plus(model.storing(holdsLeft ? model.left() : model.right()))))
        .filter(plan -> taskSeconds <= BlockPlanner.TASK_SECONDS);
  }

  /**
   * The more rows are held, the more streamed partitions each core needs. With none, no task would
   * run.
   */
  private boolean hasEnoughPartitions(SideEstimate streamed, SideSize held) {
    int waves = held.rows() <= FEW_ROWS ? 0 : held.rows() <= MANY_ROWS ? 1 : 4;
    return streamed.partitions() >= Math.max(1, waves * cluster.cores());
  }

  /** The size of a side whose rows are like those of the measured one. */
  public SideSize guessed(SideEstimate estimate, SideSize measured) {
    double bytes =
        Math.min(estimate.bytes(), (double) Cluster.MAX_BLOCK_BYTES * estimate.partitions());
    long rows = (long) (bytes / (Long.BYTES + (double) measured.size() * Float.BYTES));
    int buckets = cluster.bucketsFor(estimate.bytes(), estimate.partitions());
    return new SideSize(
        rows, measured.size(), measured.rowBytes(), Long.BYTES, buckets, estimate.partitions());
  }

  /** For a join without keys. */
  public JoinPlan.Exact exact(SideSize left, SideSize right) {
    CostModel model = new CostModel(cluster, shape, left, right);
    RowGroup all = RowGroup.ofAll(left, right);
    JoinPlan.Exact plan = new BlockPlanner(model).plan(all, cluster.cores(), MAX_TASKS);
    JoinCost cost = withStorage(plan.cost(), model, plan.splitsRows());
    return plan instanceof JoinPlan.Blocked grid
        ? new JoinPlan.Blocked(
            grid.left(), grid.leftBlocks(), grid.right(), grid.rightBlocks(), cost)
        : new JoinPlan.Self(all.left(), ((JoinPlan.Self) plan).blocks(), cost);
  }

  /** A plan for a join without keys in few dimensions, if it has so many blocks that one pays. */
  public Optional<JoinPlan.ByBox> byBox(SideSize left, SideSize right) {
    CostModel model = new CostModel(cluster, shape, left, right);
    int leftBlocks = cluster.blocksFor((double) left.rows() * model.leftRowMemory());
    int k = Math.max(1, shape.ranking().k());
    int sampleRows =
        (int)
            Math.min((double) right.rows() / 8, CellPlanner.SAMPLE_BYTES / 2.0 / right.rowBytes());
    // A box needs several times k sampled rows, or the k-th of those would lie far outside it.
    int boxes =
        Integer.highestOneBit(
            Math.max(
                1, Math.min(Math.min(2 * leftBlocks, Cluster.MAX_BUCKETS), sampleRows / (10 * k))));
    double side =
        shape.ranking().ranks()
            ? Math.pow(
                (double) k * boxes / Math.max(1, sampleRows), 1.0 / Math.max(1, right.size()))
            : 0;
    double copies = Math.min(boxes, Math.pow(1 + side, right.size()));
    double maxCopies = Math.min(boxes, leftBlocks) / 3.0;
    if (shape.isKeyed()
        || shape.hasPer()
        || right.size() > MAX_BOX_DIMENSIONS
        || copies > maxCopies) {
      return Optional.empty();
    }
    double lefts = (double) left.rows() * copies;
    double bytes =
        lefts * left.rowBytes() + right.bytes() + model.matchBytes(lefts, (double) right.rows());
    // The search within a box skips most pairs too.
    double pairs = lefts * Math.min((double) right.rows() / boxes, PAIRS_IN_A_BOX * k);
    double seconds = model.pairSeconds(pairs) + model.copySeconds(lefts, (double) right.rows());
    JoinCost cost =
        new JoinCost(
            pairs,
            bytes,
            bytes + left.bytes() + right.bytes(),
            2.0 * (double) cluster.blockBytes(),
            boxes,
            seconds / boxes,
            seconds);
    return Optional.of(
        new JoinPlan.ByBox(boxes, sampleRows, maxCopies, withStorage(cost, model, true)));
  }

  /** For sides that are stored by key, with a group for each bucket. */
  public JoinPlan.ByKey byKey(SideSize left, SideSize right, List<RowGroup> buckets) {
    CostModel model = new CostModel(cluster, shape, left, right);
    return planEachGroup(model, packed(model, buckets), true);
  }

  /** For groups that cannot share a block, such as regions. Their rows are stored already. */
  public JoinPlan.ByKey planEachGroup(SideSize left, SideSize right, List<RowGroup> groups) {
    return planEachGroup(new CostModel(cluster, shape, left, right), groups, false);
  }

  /** Each group gets its share of the cores and of the tasks. */
  private JoinPlan.ByKey planEachGroup(
      CostModel model, List<RowGroup> groups, boolean countsStorage) {
    double total = groups.stream().mapToDouble(group -> seconds(model, group)).sum();
    int spareTasks = Math.max(0, MAX_TASKS - groups.size());
    List<JoinPlan.Exact> parts = new ArrayList<>();
    for (RowGroup group : groups) {
      double share = total == 0 ? 0 : seconds(model, group) / total;
      int cores = (int) Math.max(1, Math.round(share * cluster.cores()));
      parts.add(new BlockPlanner(model).plan(group, cores, 1 + (int) (share * spareTasks)));
    }
    JoinCost search = parts.stream().map(JoinPlan::cost).reduce(JoinCost.NONE, JoinCost::plus);
    boolean splitsRows = parts.stream().anyMatch(JoinPlan.Exact::splitsRows);
    return new JoinPlan.ByKey(
        parts, countsStorage ? withStorage(search, model, splitsRows) : search);
  }

  /** Joins neighbouring buckets while they fit in a block and make a short task. */
  private List<RowGroup> packed(CostModel model, List<RowGroup> buckets) {
    double total = buckets.stream().mapToDouble(group -> seconds(model, group)).sum();
    double target =
        Math.min(
            BlockPlanner.TASK_SECONDS / 2,
            Math.max(total / cluster.cores() / 4, model.taskOverhead()));
    List<RowGroup> groups = new ArrayList<>();
    RowGroup open = buckets.get(0);
    for (RowGroup next : buckets.subList(1, buckets.size())) {
      RowGroup joined = open.plus(next);
      if (seconds(model, joined) > target
          || (double) joined.leftRows() * model.leftRowMemory() > (double) cluster.blockBytes()) {
        groups.add(open);
        open = next;
      } else {
        open = joined;
      }
    }
    groups.add(open);
    return groups;
  }

  private static double seconds(CostModel model, RowGroup group) {
    return model.pairSeconds(group.pairs())
        + model.rowSeconds(model.left(), (double) group.leftRows())
        + model.rowSeconds(model.right(), (double) group.rightRows());
  }

  private JoinCost withStorage(JoinCost search, CostModel model, boolean splitsRows) {
    return search.plus(model.storing()).plus(model.fetchingPayloads(shape.needsMerge(splitsRows)));
  }

  private static double pairs(SideSize left, SideSize right) {
    return (double) left.rows() * (double) right.rows();
  }

  /** What to tell the user if the plan's tasks could not be kept short. */
  public Optional<String> warning(JoinPlan plan) {
    JoinCost cost = plan.cost();
    return cost.taskSeconds() <= 2 * BlockPlanner.TASK_SECONDS
        ? Optional.empty()
        : Optional.of(
            String.format(
                Locale.ROOT,
                "This join scores about %.1e pairs, which will take about %.1f hours on %d cores, in tasks of %.0f minutes."
                    + " A recall, keys or a filter would make it smaller.",
                cost.pairs(),
                cost.seconds(cluster) / 3600,
                cluster.cores(),
                cost.taskSeconds() / 60));
  }
}
