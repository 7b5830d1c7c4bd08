package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Searches an inverted file for a batch of queries. Not for use by two threads.
 *
 * <p>A query's own distances decide how far it probes, so the search goes in waves. In the first,
 * each query visits its few nearest cells. In each later one, it visits the cells that its {@link
 * ProbeLimits} still ask for. A wave reads a cell once for all its visitors.
 */
public final class CellSearch {
  private static final int FIRST_WAVE = 4;
  private static final int WAVE_GROWTH = 64;
  private static final float VISITED = Float.NaN;

  private final Codebook codebook;
  private final ProbeLimits limits;
  private final int step;
  private final CellSource cells;
  private final LongPredicate isAllowed;
  private final Kernels kernels;
  private final CodeScanner scanner;

  /** Only rows whose addresses are allowed become candidates. */
  public CellSearch(
      Codebook codebook,
      ProbeLimits limits,
      double recall,
      boolean hasRadius,
      CellSource cells,
      LongPredicate isAllowed,
      Kernels kernels) {
    this.codebook = codebook;
    this.limits = limits;
    this.cells = cells;
    this.isAllowed = isAllowed;
    this.kernels = kernels;
    step = ProbeLimits.step(recall);
    // Each candidate costs a page of the table, so a margin is no wider than the recall needs.
    // Most pairs within a radius lie near its edge, so there it must be wider.
    double deviations = Math.max(0.5, 0.6 * -Math.log10(1 - recall)) + (hasRadius ? 1.5 : 0);
    scanner = new CodeScanner(codebook.dimensions(), deviations, kernels);
  }

  /** The memory that a query takes while it is searched. */
  public static long bytesPerQuery(Codebook codebook, int wanted) {
    return 8L * (codebook.cells() + codebook.dimensions()) + 16L * Candidates.mostFor(wanted);
  }

  public long pairs() {
    return scanner.pairs();
  }

  /** Fills the candidates of each query. */
  public void search(List<Candidates> queries) {
    Walls[] walls =
        Walls.of(queries.stream().map(each -> each.point).toList(), codebook, kernels.reductions());
    int most = FIRST_WAVE;
    while (wave(queries, walls, most)) {
      most = (int) Math.min(Integer.MAX_VALUE, (long) most * WAVE_GROWTH);
    }
  }

  /** Whether any query had a cell left to visit. */
  private boolean wave(List<Candidates> queries, Walls[] walls, int most) {
    IntStream.Builder visitedCells = IntStream.builder();
    IntStream.Builder visitingQueries = IntStream.builder();
    float[] nearestWall = new float[codebook.cells()];
    Arrays.fill(nearestWall, Float.POSITIVE_INFINITY);
    SmallestKeys next = new SmallestKeys();
    for (int query = 0; query < walls.length; query++) {
      float limit = limit(queries.get(query), walls[query]);
      float[] toCell = walls[query].toCell();
      next.reset(1, Math.min(most, toCell.length));
      for (int cell = 0; cell < toCell.length; cell++) {
        if (toCell[cell] <= limit && toCell[cell] <= next.limit(0)) {
          next.add(0, SmallestKeys.key(toCell[cell], cell));
        }
      }
      for (int at = next.trim(0) - 1; at >= 0; at--) {
        int cell = SmallestKeys.number(next.get(0, at));
        visitedCells.add(cell);
        visitingQueries.add(query);
        nearestWall[cell] = Math.min(nearestWall[cell], toCell[cell]);
      }
    }
    int[] queryOfVisit = visitingQueries.build().toArray();
    Buckets visits = Buckets.of(visitedCells.build().toArray(), codebook.cells());
    IntStream.range(0, codebook.cells())
        .filter(cell -> visits.size(cell) > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(cell -> nearestWall[cell]))
        .forEach(
            cell -> {
              List<Candidates> visitors = new ArrayList<>();
              for (int visit = visits.start(cell); visit < visits.end(cell); visit++) {
                int query = queryOfVisit[visits.members()[visit]];
                // The cells before this one may have brought the limit nearer.
                if (walls[query].toCell()[cell] <= limit(queries.get(query), walls[query])) {
                  walls[query].toCell()[cell] = VISITED;
                  visitors.add(queries.get(query));
                }
              }
              scan(cell, visitors);
            });
    return queryOfVisit.length > 0;
  }

  private float limit(Candidates query, Walls walls) {
    int rank = query.rank();
    return limits.limit(step, rank, query.bound(), walls.toCentroid());
  }

  private void scan(int cell, List<Candidates> visitors) {
    if (!visitors.isEmpty()) {
      scanner.start(codebook.partitioner().centroid(cell), visitors);
      cells.read(
          cell,
          entries ->
              scanner.scan(
                  entries, address -> isAllowed.test(address) ? address : Candidates.EXCLUDED));
    }
  }
}
