package io.arraylane.join.cell;

import io.arraylane.index.Partitioner;
import io.arraylane.index.Probes;
import io.arraylane.index.Router;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.StoredInput;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * How the rows of one region are divided further: into smaller regions, or at the last level into
 * cells. Both are called cells here. A key with many rows has centroids of its own. Any other key
 * lies whole in one cell, which a hash chooses, so that its rows are searched exactly.
 */
final class CellModel implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Stands for the key in a join without keys. */
  static final UnsafeRow NO_KEY = StoredInput.rowOf(new byte[0], 0);

  // Above this, to compare every two centroids would take too long.
  private static final int MAX_CELLS_TO_THIN = 1024;

  /** How many cells suit a key with so many right rows. With fewer than 2 it is not divided. */
  interface CellCount extends Serializable {
    int of(double rows);
  }

  /**
   * How to train.
   *
   * @param undividedRows how many rows of undivided keys one cell should hold
   * @param minGap under a threshold, centroids that are closer than this become one. Otherwise 0
   */
  record Recipe(CellCount cells, double undividedRows, float minGap) implements Serializable {}

  private record Divided(Partitioner partitioner, int firstCell) implements Serializable {}

  private final Map<UnsafeRow, Divided> divided = new HashMap<>();
  private final int dividedCells;
  private final int hashedCells;

  /** Each point stands for {@code rowsPerPoint} right rows. */
  CellModel(
      Map<UnsafeRow, List<float[]>> pointsByKey,
      double rowsPerPoint,
      Recipe recipe,
      Kernels kernels) {
    int cells = 0;
    double undivided = 0;
    for (Map.Entry<UnsafeRow, List<float[]>> entry : pointsByKey.entrySet()) {
      List<float[]> points = entry.getValue();
      int wanted = Math.min(points.size() / 4, recipe.cells().of(points.size() * rowsPerPoint));
      if (wanted < 2) {
        undivided += points.size() * rowsPerPoint;
      } else {
        Partitioner partitioner =
            recipe.minGap() == 0
                ? Partitioner.trainForOverlap(points, wanted, 0, kernels)
                : forThreshold(points, wanted, recipe.minGap(), kernels);
        divided.put(entry.getKey(), new Divided(partitioner, cells));
        cells += partitioner.cells();
      }
    }
    dividedCells = cells;
    hashedCells = (int) Math.max(1, Math.ceil(undivided / recipe.undividedRows()));
  }

  /**
   * Under a threshold, a tight cluster may own most of the pairs. So it gets one centroid, at its
   * own centre, which every row near it will find.
   */
  private static Partitioner forThreshold(
      List<float[]> points, int cells, float minGap, Kernels kernels) {
    Partitioner partitioner = Partitioner.train(points, cells, 0, kernels);
    if (partitioner.cells() > MAX_CELLS_TO_THIN) {
      return partitioner;
    }
    List<float[]> kept = new ArrayList<>();
    for (int cell = 0; cell < partitioner.cells(); cell++) {
      float[] centroid = partitioner.centroid(cell);
      if (kept.stream()
          .allMatch(
              other ->
                  kernels.reductions().squaredDistance(centroid, 0, other, 0, centroid.length - 1)
                      >= minGap * minGap)) {
        kept.add(centroid);
      }
    }
    return kept.size() == partitioner.cells()
        ? partitioner
        : Partitioner.flat(kept.toArray(float[][]::new));
  }

  int cells() {
    return dividedCells + hashedCells;
  }

  /** For one thread. */
  Locator locator(int maxProbes, Kernels kernels) {
    return new Locator(maxProbes, kernels);
  }

  /** Finds the cells near points. */
  final class Locator {
    private final int maxProbes;
    private final Kernels kernels;
    private final Map<Divided, Router> routers = new HashMap<>();

    private Locator(int maxProbes, Kernels kernels) {
      this.maxProbes = maxProbes;
      this.kernels = kernels;
    }

    /**
     * A row whose embedding has no point, such as one of another size, may still have a score or an
     * error to raise. It gets the first cell of its key.
     */
    Probes[] probes(List<UnsafeRow> keys, List<float[]> points) {
      Probes[] probes = new Probes[points.size()];
      Map<Divided, List<Integer>> rowsByKey = new HashMap<>();
      for (int row = 0; row < probes.length; row++) {
        UnsafeRow key = Objects.requireNonNullElse(keys.get(row), NO_KEY);
        Divided cells = divided.get(key);
        if (cells != null && points.get(row) != null) {
          rowsByKey.computeIfAbsent(cells, unused -> new ArrayList<>()).add(row);
        } else {
          // Another hash than the one that brought these keys to one bucket.
          int cell =
              cells != null
                  ? cells.firstCell()
                  : dividedCells + Hashing.part(key.hashCode() * 31L + cells(), hashedCells);
          probes[row] = new Probes(new int[] {cell}, new float[1], 0);
        }
      }
      rowsByKey.forEach(
          (cells, rows) -> {
            Router router =
                routers.computeIfAbsent(cells, unused -> cells.partitioner().router(kernels));
            Probes[] found = router.probes(rows.stream().map(points::get).toList(), maxProbes);
            for (int at = 0; at < found.length; at++) {
              int[] numbers = found[at].cells();
              Arrays.setAll(numbers, probe -> numbers[probe] + cells.firstCell());
              probes[rows.get(at)] = found[at];
            }
          });
      return probes;
    }
  }
}
