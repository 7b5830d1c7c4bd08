package io.arraylane.join.plan;

import io.arraylane.shuffle.Slice;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** How a join is cut into tasks. {@link JoinPlanner} chooses one, and {@code join.run} runs it. */
public sealed interface JoinPlan {
  JoinCost cost();

  /** For EXPLAIN and Spark's UI. */
  String name();

  /**
   * Every task holds all the rows of one side, and the other side passes by unshuffled.
   *
   * @param holdsLeft whether the left side is the one that is held
   */
  record Broadcast(boolean holdsLeft, JoinCost cost) implements JoinPlan {
    @Override
    public String name() {
      return holdsLeft ? "broadcast left" : "broadcast right";
    }
  }

  /** An exact plan for two stored sides. */
  sealed interface Exact extends JoinPlan {
    List<BlockPairs> tasks();

    /** Whether several tasks search for one left row. */
    boolean splitsRows();
  }

  /** A task for each block of left rows with each share of the right rows. */
  record Blocked(Slice left, int leftBlocks, Slice right, int rightBlocks, JoinCost cost)
      implements Exact {
    @Override
    public List<BlockPairs> tasks() {
      return IntStream.range(0, leftBlocks * rightBlocks)
          .<BlockPairs>mapToObj(
              task ->
                  new BlockPairs.One(
                      left.part(task / rightBlocks, leftBlocks),
                      right.part(task % rightBlocks, rightBlocks),
                      false))
          .toList();
    }

    @Override
    public boolean splitsRows() {
      return rightBlocks > 1;
    }

    @Override
    public String name() {
      return "blocked";
    }
  }

  /** A self-join that scores each pair once, for both its rows. */
  record Self(Slice rows, int blocks, JoinCost cost) implements Exact {
    @Override
    public List<BlockPairs> tasks() {
      return IntStream.range(0, cost.tasks())
          .<BlockPairs>mapToObj(task -> new BlockPairs.Triangle(rows, blocks, task, cost.tasks()))
          .toList();
    }

    @Override
    public boolean splitsRows() {
      return blocks > 1;
    }

    @Override
    public String name() {
      return "self";
    }
  }

  /**
   * Both sides are stored by key. Small keys share a task, and a large one is a join of its own.
   */
  record ByKey(List<Exact> parts, JoinCost cost) implements Exact {
    @Override
    public List<BlockPairs> tasks() {
      // The longest first, so that the last tasks to finish are short.
      return parts.stream()
          .sorted(Comparator.comparingDouble(part -> -part.cost().taskSeconds()))
          .flatMap(part -> part.tasks().stream())
          .toList();
    }

    @Override
    public boolean splitsRows() {
      return parts.stream().anyMatch(Exact::splitsRows);
    }

    @Override
    public String name() {
      return "by key";
    }
  }

  /**
   * An exact join in few dimensions. The space is cut into boxes, and a left row goes only to those
   * that may hold its matches.
   *
   * @param sampleRows how many right rows are sampled, to cut the boxes and to bound distances
   * @param maxCopies the plan does not pay if a row goes to more boxes than this, on average
   */
  record ByBox(int boxes, int sampleRows, double maxCopies, JoinCost cost) implements JoinPlan {
    @Override
    public String name() {
      return "by box";
    }
  }

  /**
   * An approximate join. Rows are sent to their few nearest regions, each of which fits in a task,
   * and there to their few nearest cells. Only rows that share a cell are scored.
   *
   * @param levels how often the rows are shuffled into smaller regions. It may be 0
   * @param regionRows how many right rows a region should hold, copies included
   * @param trainingRows the most rows from which one task trains centroids
   * @param sampleRows how many left rows are searched exactly, to calibrate
   */
  record ByCell(int levels, long regionRows, int trainingRows, int sampleRows, JoinCost cost)
      implements JoinPlan {
    @Override
    public String name() {
      return "by cell";
    }
  }
}
