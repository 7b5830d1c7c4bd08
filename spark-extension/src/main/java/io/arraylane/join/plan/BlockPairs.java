package io.arraylane.join.plan;

import io.arraylane.shuffle.Slice;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The work of one search task: blocks of left rows, each with a block of right rows. */
public sealed interface BlockPairs extends Serializable {
  /** Pairs that have the same left block follow each other, so that it is loaded once. */
  List<One> list();

  /** Whether each score also counts for the right row, as a match with the left row. */
  boolean isSymmetric();

  /** Every row of the left block against every row of the right block. */
  record One(Slice left, Slice right, boolean isSymmetric) implements BlockPairs {
    @Override
    public List<One> list() {
      return List.of(this);
    }
  }

  /**
   * One task's share of a self-join. The rows are cut into blocks, and each block is paired with
   * itself and with every later one. A block with itself is half the work of two different blocks,
   * so n blocks make n * n halves, which are shared evenly among the tasks.
   */
  record Triangle(Slice rows, int blocks, int task, int tasks) implements BlockPairs {
    @Override
    public List<One> list() {
      long from = boundary(task);
      long to = boundary(task + 1);
      List<One> pairs = new ArrayList<>();
      // The pairs of left block i start at half i * (2n - i).
      int first =
          Math.max(
              0, blocks - 1 - (int) Math.ceil(Math.sqrt((double) blocks * blocks - (double) from)));
      for (int left = first; left < blocks && start(left) < to; left++) {
        for (int right = left; right < blocks; right++) {
          long half = start(left) + Math.max(0, 2L * (right - left) - 1);
          if (half >= from && half < to) {
            pairs.add(new One(rows.part(left, blocks), rows.part(right, blocks), true));
          }
        }
      }
      return pairs;
    }

    @Override
    public boolean isSymmetric() {
      return true;
    }

    private long start(int left) {
      return left * (2L * blocks - left);
    }

    private long boundary(int index) {
      long halves = (long) blocks * blocks;
      return halves / tasks * index + halves % tasks * index / tasks;
    }
  }
}
