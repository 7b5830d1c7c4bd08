package io.arraylane.join.cell;

import io.arraylane.index.Space;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shared;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinSide;
import io.arraylane.kernel.Kernels;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/**
 * A {@link CellModel} for each region. Tasks train them and keep them in the shuffle, so their size
 * does not matter to the driver.
 */
record CellModels(StoredRows stored, Space space, Kernels kernels) implements Serializable {
  private static final int MODEL = 1;
  private static final int COLUMNS = 2;

  /** A region, the rows to train it on, and how many right rows it has in all. */
  private record Training(int region, Slice sample, long rightRows) implements Serializable {}

  /** Each region is trained on at most about {@code wantedRows(its right rows)} of them. */
  static CellModels train(
      JoinContext context,
      Space space,
      Regions regions,
      CellModel.Recipe recipe,
      DoubleUnaryOperator wantedRows) {
    StoredRows rights = regions.rights();
    List<Training> work = new ArrayList<>();
    for (int region = 0; region < regions.count(); region++) {
      Slice sample = regions.training().get(region);
      long rows = regions.groups().get(region).rightRows();
      int parts =
          (int)
              Math.max(
                  1,
                  (double) rights.rows(sample)
                      / Math.max(1, wantedRows.applyAsDouble((double) rows)));
      work.add(new Training(region, sample.part(0, parts), rows));
    }
    JoinSide side = context.expressions().right();
    Kernels kernels = context.kernels();
    RDD<Entry> models =
        StoredRows.tasks(
            Batches.of(
                work,
                each -> (double) rights.rows(each.sample()),
                context.cluster().cores(),
                CellPlanner.TRAINING_ROWS_PER_TASK),
            List.of(rights),
            Entry.class,
            batch ->
                Iterators.each(
                    batch.iterator(),
                    each ->
                        entry(
                            each.region(),
                            train(
                                rights.open(each.sample()),
                                each.rightRows(),
                                side,
                                space,
                                recipe,
                                kernels))));
    int buckets = Math.min(regions.count(), Cluster.MAX_BUCKETS);
    StoredRows stored =
        StoredRows.write(
            models,
            COLUMNS,
            buckets,
            regions.count(),
            (partition, entries, output) ->
                Iterators.each(
                    entries,
                    entry -> {
                      int region = (int) entry.row().getLong(StoredRows.ID);
                      output.counters[region] = entry.bucket();
                      output.addToChecksum((long) region << Integer.SIZE | entry.bucket());
                      return new Entry(region % buckets, entry.row());
                    }));
    return new CellModels(stored, space, kernels);
  }

  private static CellModel train(
      Iterator<UnsafeRow> rows,
      long rightRows,
      JoinSide side,
      Space space,
      CellModel.Recipe recipe,
      Kernels kernels) {
    record Keyed(long id, UnsafeRow key, float[] point) {}
    Points points = new Points(space, side, kernels);
    List<Keyed> sample = new ArrayList<>();
    rows.forEachRemaining(
        row ->
            sample.add(
                new Keyed(
                    JoinSide.id(row),
                    side.key(row) == null ? CellModel.NO_KEY : side.key(row).copy(),
                    points.of(row))));
    // In the order of the ids, so that a retry trains the same centroids.
    Map<UnsafeRow, List<float[]>> byKey =
        sample.stream()
            .filter(each -> each.point() != null)
            .sorted(Comparator.comparingLong(Keyed::id))
            .collect(
                Collectors.groupingBy(
                    Keyed::key,
                    LinkedHashMap::new,
                    Collectors.mapping(Keyed::point, Collectors.toList())));
    return new CellModel(byKey, (double) rightRows / Math.max(1, sample.size()), recipe, kernels);
  }

  /** With the number of its cells in the place of the bucket. */
  private static Entry entry(int region, CellModel model) {
    UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
    writer.resetRowWriter();
    writer.write(StoredRows.ID, (long) region);
    writer.write(MODEL, Shared.toBytes(model));
    return new Entry(model.cells(), writer.getRow());
  }

  /**
   * On the driver. The cells of all regions are numbered in turn: each region's first, and then
   * their total.
   */
  int[] firstCells() {
    long[] counts = stored.counters();
    int[] first = new int[counts.length + 1];
    for (int region = 0; region < counts.length; region++) {
      first[region + 1] = Math.toIntExact(first[region] + counts[region]);
    }
    return first;
  }

  /** In a task that may read {@link #stored}. */
  CellModel.Locator locator(int region, int maxProbes) {
    int bucket = region % stored.buckets();
    List<byte[]> found = new ArrayList<>();
    Iterators.filter(
            stored.open(Slice.of(bucket, bucket + 1)), row -> row.getLong(StoredRows.ID) == region)
        .forEachRemaining(row -> found.add(row.getBinary(MODEL)));
    return Shared.<CellModel>fromBytes(found.get(0)).locator(maxProbes, kernels);
  }
}
