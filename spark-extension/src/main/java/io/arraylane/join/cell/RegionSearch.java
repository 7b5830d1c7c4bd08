package io.arraylane.join.cell;

import io.arraylane.index.Probes;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.join.plan.BlockPairs;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.run.MatchList;
import io.arraylane.join.run.RowBlock;
import io.arraylane.join.run.SearchSpec;
import io.arraylane.join.run.SearchTask;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;

/**
 * Searches each region in memory. Its rows are put in cells, and only those that share one are
 * scored.
 */
record RegionSearch(SearchSpec spec, CellModels models, Overlap overlap) implements Serializable {
  private static final int BATCH_ROWS = 2048;
  private static final double TASK_SECONDS = 20;

  private record Work(int region, BlockPairs pairs, double seconds) implements Serializable {}

  /** The plan has a part for each region. A pair may be found in several regions. */
  RDD<MatchList> search(Regions regions, JoinPlan.ByKey plan) {
    List<Work> work = new ArrayList<>();
    for (int region = 0; region < regions.count(); region++) {
      JoinPlan.Exact part = plan.parts().get(region);
      for (BlockPairs pairs :
          regions.groups().get(region).leftRows() == 0 ? List.<BlockPairs>of() : part.tasks()) {
        work.add(new Work(region, pairs, part.cost().taskSeconds()));
      }
    }
    // The longest first, so that the last tasks to finish are short.
    work.sort(Comparator.comparingDouble(each -> -each.seconds()));
    StoredRows lefts = regions.lefts();
    StoredRows rights = regions.rights();
    return StoredRows.tasks(
        Batches.of(work, Work::seconds, spec.context().cluster().cores(), TASK_SECONDS),
        List.of(lefts, rights, models.stored()),
        MatchList.class,
        batch -> {
          SearchTask task = new SearchTask(spec);
          return Iterators.flatten(
              batch.iterator(),
              each -> task.search(each.pairs(), lefts, rights, cells(each.region())));
        });
  }

  private RowBlock.Cells cells(int region) {
    CellModel.Locator locator = models.locator(region, overlap.maxCells());
    Points points = new Points(models.space(), spec.expressions().left(), models.kernels());
    return (block, isLeft) -> {
      int[][] cells = new int[block.rows().count()][];
      for (int from = 0; from < cells.length; from += BATCH_ROWS) {
        Partitions.checkCancelled();
        List<Integer> rows =
            IntStream.range(from, Math.min(cells.length, from + BATCH_ROWS)).boxed().toList();
        Probes[] probes =
            locator.probes(
                rows.stream().map(block::key).toList(),
                rows.stream().map(row -> points.of(block.rows().embeddings(), row)).toList());
        for (int at = 0; at < probes.length; at++) {
          cells[from + at] = overlap.cells(probes[at], isLeft, block.isSecondary(from + at));
        }
      }
      return cells;
    };
  }
}
