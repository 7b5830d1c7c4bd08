package io.arraylane.join.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Cuts the search of one group of rows into blocks and tasks. */
record BlockPlanner(CostModel model) {
  /** A task should take no longer, so that little is lost with it. */
  static final double TASK_SECONDS = 60;

  // How much the time of all cores counts beside the time on the clock.
  private static final double WASTE_WEIGHT = 0.25;
  // A task of a self-join gets a few pairs of blocks, or it could not get an even share.
  private static final int HALVES_PER_TASK = 8;

  /** The cheapest plan that keeps so many cores busy, and has at most {@code maxTasks} tasks. */
  JoinPlan.Exact plan(RowGroup group, int cores, int maxTasks) {
    List<JoinPlan.Exact> plans = new ArrayList<>();
    for (int tasks : taskCounts(group, cores, maxTasks)) {
      if (model.shape().isSelf()) {
        plans.add(self(group, tasks));
        continue;
      }
      long leastLeft = Math.min(maxTasks, leftBlocks(group));
      long mostRight =
          Math.min(Math.max(1, group.rightRows()), Math.min(tasks, maxTasks / leastLeft));
      for (int rights = 1; rights <= mostRight; rights += 1 + rights / 32) {
        plans.add(blocked(group, (int) Math.max(leastLeft, tasks / rights), rights));
      }
    }
    return plans.stream()
        .min(Comparator.comparingDouble(plan -> penalty(plan, cores)))
        .orElseThrow();
  }

  /**
   * Up to a task for each core, and then whole waves of them until tasks are surely short enough.
   */
  private List<Integer> taskCounts(RowGroup group, int cores, int maxTasks) {
    List<Integer> counts = new ArrayList<>();
    for (int tasks = 1; tasks < Math.min(cores, maxTasks); tasks *= 2) {
      counts.add(tasks);
    }
    double seconds =
        model.pairSeconds(group.pairs())
            + (model.rowSeconds(model.right(), (double) group.rightRows())
                    + model.matchSeconds((double) group.rightRows(), (double) group.rightRows()))
                * leftBlocks(group);
    double most = Math.max(leftBlocks(group), 4 * seconds / TASK_SECONDS) + cores;
    for (long waves = 1; ; waves += 1 + waves / 4) {
      counts.add((int) Math.min(maxTasks, waves * cores));
      if (waves * cores >= Math.min(maxTasks, most)) {
        return counts;
      }
    }
  }

  private double penalty(JoinPlan.Exact plan, int cores) {
    JoinCost cost = plan.cost();
    double waves = Math.ceil((double) cost.tasks() / cores);
    double merge = model.shape().needsMerge(plan.splitsRows()) ? 3 * model.taskOverhead() : 0;
    double tooLong = Math.max(0, cost.taskSeconds() / TASK_SECONDS - 1);
    return 1e15 * tooLong
        + waves * cost.taskSeconds()
        + merge
        + WASTE_WEIGHT * cost.coreSeconds() / Math.sqrt(cores);
  }

  /** Rows fall into blocks by chance, so small blocks need room to spare. */
  private int leftBlocks(RowGroup group) {
    double bytes = (double) group.leftRows() * model.leftRowMemory();
    double rowsPerBlock =
        Math.max(1, (double) model.cluster().blockBytes() / model.leftRowMemory());
    int blocks = model.cluster().blocksFor(bytes);
    return blocks == 1 ? 1 : model.cluster().blocksFor(bytes * (1 + 3 / Math.sqrt(rowsPerBlock)));
  }

  private JoinPlan.Blocked blocked(RowGroup group, int leftBlocks, int rightBlocks) {
    int tasks = leftBlocks * rightBlocks;
    double lefts = (double) group.leftRows();
    double rights = (double) group.rightRows();
    // Past the cap on tasks, a task takes its left rows a block at a time.
    int passes = Math.max(leftBlocks, leftBlocks(group));
    double leftsRead =
        lefts * rightBlocks * group.left().readFactor(leftBlocks, model.left().partitions());
    double rightsRead =
        rights * passes * group.right().readFactor(rightBlocks, model.right().partitions());
    double memory =
        lefts / passes * model.leftRowMemory()
            + Math.min(
                (double) model.cluster().blockBytes(),
                rights / rightBlocks * model.rightRowMemory());
    return new JoinPlan.Blocked(
        group.left(),
        leftBlocks,
        group.right(),
        rightBlocks,
        cost(
            group.pairs(),
            leftsRead,
            rightsRead,
            lefts * rightBlocks,
            rights / rightBlocks,
            rightBlocks > 1,
            memory,
            tasks));
  }

  private JoinPlan.Self self(RowGroup group, int tasks) {
    double rows = (double) group.leftRows();
    // A block that is searched only against itself may take the memory of two.
    boolean isOneBlock = tasks == 1 && leftBlocks(group) <= 2;
    int blocks =
        isOneBlock
            ? 1
            : Math.max(
                leftBlocks(group), (int) Math.ceil(Math.sqrt((double) HALVES_PER_TASK * tasks)));
    // A block is loaded for each earlier one, and by each task that has it as its left block.
    double loads = isOneBlock ? 1 : (blocks + 1) / 2.0 + (tasks - 1.0) / blocks;
    double read = rows * loads * group.left().readFactor(blocks, model.left().partitions());
    double memory = rows / blocks * Math.min(2, blocks) * model.leftRowMemory();
    return new JoinPlan.Self(
        group.left(),
        blocks,
        cost(
            (group.pairs() + rows) / 2,
            read,
            0,
            rows * loads,
            rows / blocks,
            blocks > 1,
            memory,
            tasks));
  }

  /**
   * @param searches how often a left row is searched for, over all rows and tasks
   * @param rightsPerSearch how many right rows it is scored against each time
   */
  private JoinCost cost(
      double pairs,
      double leftsRead,
      double rightsRead,
      double searches,
      double rightsPerSearch,
      boolean splitsRows,
      double memory,
      int tasks) {
    double matchBytes =
        model.shape().needsMerge(splitsRows) ? model.matchBytes(searches, rightsPerSearch) : 0;
    double seconds =
        model.pairSeconds(pairs)
            + model.rowSeconds(model.left(), leftsRead)
            + model.rowSeconds(model.right(), rightsRead)
            + model.matchSeconds(searches, rightsPerSearch)
            + tasks * model.taskOverhead();
    double read = leftsRead * model.left().rowBytes() + rightsRead * model.right().rowBytes();
    return new JoinCost(
        pairs, matchBytes, read + matchBytes, memory, tasks, seconds / tasks, seconds);
  }
}
