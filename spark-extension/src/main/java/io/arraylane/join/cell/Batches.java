package io.arraylane.join.cell;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Puts small pieces of work together into tasks. */
final class Batches {
  // So many tasks for each core keep all the cores busy until near the end.
  private static final int TASKS_PER_CORE = 4;

  private Batches() {}

  /** Neighbouring items, of about equal cost in all, and at most {@code maxCost} unless alone. */
  static <T extends Serializable> List<ArrayList<T>> of(
      List<T> items, ToDoubleFunction<T> cost, int cores, double maxCost) {
    double target =
        Math.min(maxCost, items.stream().mapToDouble(cost).sum() / cores / TASKS_PER_CORE);
    List<ArrayList<T>> batches = new ArrayList<>();
    double filled = Double.POSITIVE_INFINITY;
    for (T item : items) {
      if (filled + cost.applyAsDouble(item) / 2 > target) {
        batches.add(new ArrayList<>());
        filled = 0;
      }
      batches.get(batches.size() - 1).add(item);
      filled += cost.applyAsDouble(item);
    }
    return batches;
  }
}
