package io.arraylane.join.cell;

import io.arraylane.index.Probes;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.RowGroup;
import io.arraylane.join.plan.SideSize;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinSide;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Shuffles each row into the few smaller regions that it lies in.
 *
 * @param trainingShare the share of the right rows that also go to their region's training sample
 */
record RoutingStage(JoinContext context, CellModels models, Overlap overlap, double trainingShare)
    implements Serializable {
  // The router is fastest on a thousand rows or more.
  private static final int BATCH_ROWS = 1024;
  private static final long BYTES_PER_TASK = 1L << 30;

  /** Rows of one region, whose first smaller region has this number. */
  private record Work(int region, Slice rows, int firstCell, double bytes)
      implements Serializable {}

  /** {@code left} and {@code right} give the sizes of the payloads. */
  Regions route(Regions regions, SideSize left, SideSize right) {
    int[] firstCells = models.firstCells();
    int count = firstCells[regions.count()];
    boolean isSelf = regions.lefts().equals(regions.rights());
    // A wide payload is fetched for the winners in the end, so its copies hold only what the search
    // reads.
    Set<Integer> leftColumns =
        left.hasNarrowPayload() ? null : context.expressions().searchedColumns(true);
    Set<Integer> rightColumns =
        right.hasNarrowPayload()
            ? null
            : new HashSet<>(context.expressions().searchedColumns(false));
    if (isSelf && leftColumns != null) {
      rightColumns.addAll(leftColumns);
    }
    StoredRows rights = route(regions, false, isSelf, rightColumns, firstCells);
    return Regions.of(
        isSelf ? rights : route(regions, true, true, leftColumns, firstCells), rights, count);
  }

  /**
   * @param seeksMatches whether these rows are left rows, which a self-join's right rows are too
   * @param columns the columns of the payload to keep, or null for all
   */
  private StoredRows route(
      Regions regions,
      boolean isLeft,
      boolean seeksMatches,
      Set<Integer> columns,
      int[] firstCells) {
    StoredRows rows = isLeft ? regions.lefts() : regions.rights();
    JoinSide side = seeksMatches ? context.expressions().left() : context.expressions().right();
    int cores = context.cluster().cores();
    double rowBytes = (double) rows.bytes() / (double) Math.max(1, rows.rows());
    double target = Math.min(BYTES_PER_TASK, (double) rows.bytes() / cores / 2);
    List<Work> work = new ArrayList<>();
    for (int region = 0; region < regions.count(); region++) {
      RowGroup group = regions.groups().get(region);
      Slice all = isLeft ? group.left() : group.right();
      double bytes = (double) rows.rows(all) * rowBytes;
      int parts = (int) Math.ceil(bytes / Math.max(1, target));
      for (Slice part : all.split(parts)) {
        work.add(new Work(region, part, firstCells[region], bytes / parts));
      }
    }
    int count = firstCells[regions.count()];
    RDD<Entry> copies =
        StoredRows.tasks(
            Batches.of(work, Work::bytes, cores, BYTES_PER_TASK),
            List.of(rows, models.stored()),
            Entry.class,
            batch ->
                Iterators.flatten(
                    batch.iterator(),
                    each -> copies(rows.open(each.rows()), each, side, isLeft, columns, count)));
    return StoredRows.write(
        copies,
        side.columns(),
        isLeft ? count : 2 * count,
        0,
        (partition, entries, output) ->
            Iterators.each(
                entries,
                entry -> {
                  // If a retry sent a row elsewhere, it might end in no region that is still to be
                  // searched.
                  output.addToChecksum(Hashing.mix(JoinSide.id(entry.row())) + entry.bucket());
                  return entry;
                }));
  }

  private Iterator<Entry> copies(
      Iterator<UnsafeRow> rows,
      Work work,
      JoinSide side,
      boolean isLeft,
      Set<Integer> columns,
      int count) {
    CellModel.Locator locator = models.locator(work.region(), overlap.maxCells());
    Points points = new Points(models.space(), side, context.kernels());
    Function<UnsafeRow, UnsafeRow> trimmed =
        columns == null ? row -> row : side.keepingOnly(columns)::apply;
    return Iterators.flatten(
        Iterators.grouped(Iterators.each(rows, row -> trimmed.apply(row).copy()), BATCH_ROWS),
        batch -> {
          Partitions.checkCancelled();
          List<float[]> located = batch.stream().map(points::of).toList();
          Probes[] probes = locator.probes(batch.stream().map(side::key).toList(), located);
          List<Entry> entries = new ArrayList<>();
          for (int at = 0; at < probes.length; at++) {
            UnsafeRow row = batch.get(at);
            for (int cell : overlap.cells(probes[at], isLeft, JoinSide.isSecondary(row))) {
              int region = work.firstCell() + cell;
              entries.add(
                  new Entry(
                      region, cell == probes[at].cells()[0] ? row : JoinSide.secondaryCopy(row)));
              if (!isLeft
                  && Hashing.fraction(Hashing.mix(JoinSide.id(row)) + region) < trainingShare) {
                entries.add(new Entry(count + region, row));
              }
            }
          }
          return entries.iterator();
        });
  }
}
