package io.arraylane.join;

import io.arraylane.cluster.CentroidFinder;
import io.arraylane.cluster.Probing;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shelf;
import io.arraylane.kernel.Kernels;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Sends rows to the regions of an approximate join, each marked with its cells there. A right row
 * goes to one region. A left row goes once to each in which it probes, however many cells that is.
 */
record Routing(Broadcast<Cells> cells, Probing probing, int regions, Kernels kernels)
    implements Serializable {
  private static final int MAX_DISTRICTS = 32;
  private static final int MAX_BUCKETS = 1024;

  /** The two sides, each with a bucket for each region. */
  record Routed(StoredSide.Filled lefts, StoredSide.Filled rights) {}

  /** Rows with no cell are dropped. */
  static <T> Iterator<T> located(
      Iterator<UnsafeRow> rows,
      Function<List<UnsafeRow>, int[][]> locator,
      BiFunction<UnsafeRow, int[], Iterator<T>> use) {
    return Iterators.flatten(
        Iterators.grouped(Iterators.each(rows, UnsafeRow::copy), CentroidFinder.BATCH),
        batch -> {
          int[][] found = locator.apply(batch);
          return Iterators.flatten(
              IntStream.range(0, found.length).filter(at -> found[at].length > 0).iterator(),
              at -> use.apply(batch.get(at), found[at]));
        });
  }

  /** {@code copies} is how many of each left row are expected. */
  Routed route(StoredSide lefts, StoredSide rights, double copies, Capacity capacity) {
    boolean inOnePass = lefts.equals(rights) && cells.value().probesHomeFirst();
    RDD<UnsafeRow> rows =
        lefts.each(
            capacity,
            UnsafeRow.class,
            input -> {
              BiFunction<UnsafeRow, int[], UnsafeRow> mark = lefts.side().marker();
              return located(
                  input,
                  cells.value().probes(lefts.side(), probing, kernels),
                  (row, probed) ->
                      Iterators.each(
                          marks(probed, inOnePass).iterator(), each -> mark.apply(row, each)));
            });
    if (!inOnePass) {
      rows =
          rows.union(
              rights.each(
                  capacity,
                  UnsafeRow.class,
                  input -> {
                    BiFunction<UnsafeRow, int[], UnsafeRow> mark = rights.side().marker();
                    return located(
                        input,
                        cells.value().homes(rights.side(), kernels),
                        (row, home) -> List.of(mark.apply(row, homeMark(home[0]))).iterator());
                  }));
    }
    int count = cells.value().count();
    // Rows come out of a region roughly by cell, so that a task meets each cell whole, and a chunk
    // of left rows probes few.
    int districts = Math.max(1, Math.min(MAX_DISTRICTS, MAX_BUCKETS / regions));
    int perSide = regions * districts;
    Shelf fine =
        Shelf.of(
            rows,
            lefts.side().columns(),
            2 * perSide,
            row -> {
              int first = JoinSide.firstMark(row);
              return (first < 0 ? perSide : 0) + Cells.region(JoinSide.cell(first), count, perSide);
            });
    long[] districtBytes = fine.fill();
    long[] bytes = new long[2 * regions];
    Arrays.setAll(
        bytes,
        region -> Arrays.stream(districtBytes, region * districts, (region + 1) * districts).sum());
    Shelf shelf = fine.joined(districts);
    return new Routed(
        lefts.inCells(shelf.part(0, regions), count, copies, Arrays.copyOfRange(bytes, 0, regions)),
        rights.inCells(
            shelf.part(regions, 2 * regions),
            count,
            1,
            Arrays.copyOfRange(bytes, regions, 2 * regions)));
  }

  /** The probed cells of each region, the nearest first, and then perhaps the row's own. */
  private List<int[]> marks(int[] probed, boolean withHome) {
    int count = cells.value().count();
    List<int[]> marks = new ArrayList<>();
    int[] rest = probed.clone();
    int[] chosen = new int[rest.length];
    for (int left = rest.length; left > 0; ) {
      int region = Cells.region(rest[0], count, regions);
      int taken = 0;
      for (int at = 0; at < left; at++) {
        if (Cells.region(rest[at], count, regions) == region) {
          chosen[taken++] = rest[at];
        } else {
          rest[at - taken] = rest[at];
        }
      }
      left -= taken;
      marks.add(Arrays.copyOf(chosen, taken));
    }
    if (withHome) {
      marks.add(homeMark(probed[0]));
    }
    return marks;
  }

  private static int[] homeMark(int cell) {
    return new int[] {~cell};
  }
}
