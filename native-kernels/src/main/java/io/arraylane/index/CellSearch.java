package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Searches an inverted file for a batch of queries. Not for use by two threads.
 *
 * <p>A query's own distances decide how far it probes, so the search goes in waves. In the first,
 * each query visits its few nearest cells. In each later one, it visits the cells that its {@link
 * ProbeLimits} still ask for. A wave reads a cell once for all its visitors. Of a cell that has
 * {@link Subcells}, it reads the directory, and then only the subcells that a visitor needs.
 */
public final class CellSearch {
  private static final int FIRST_WAVE = 4;
  private static final int WAVE_GROWTH = 256;
  private static final float VISITED = Float.NaN;

  /** A query, and what it has yet to visit. */
  private final class Query {
    final Candidates found;
    final float toCentroid;
    // For each cell, the nearest wall of a subcell that has not been visited.
    final float[] unvisited;
    // The walls of the cells that have been visited in part.
    final Map<Integer, Float> ownWalls = new HashMap<>();

    Query(Candidates found, Walls walls) {
      this.found = found;
      toCentroid = walls.toCentroid();
      unvisited = walls.toCell();
    }

    float limit() {
      int rank = found.rank();
      return limits.limit(step, rank, found.bound(), toCentroid);
    }

    boolean needs(int cell) {
      return unvisited[cell] <= limit();
    }

    float wall(int cell) {
      return ownWalls.getOrDefault(cell, unvisited[cell]);
    }

    /** Joins the visitors of about the {@code most} nearest subcells that it still needs. */
    void visit(int cell, float[] walls, int most, List<List<Candidates>> visitors) {
      float from = unvisited[cell];
      float to = limit();
      if (walls.length > most) {
        float[] sorted = walls.clone();
        Arrays.sort(sorted);
        int last = most - 1;
        for (float wall : walls) {
          last += wall < from ? 1 : 0;
        }
        to = last < sorted.length ? Math.min(to, sorted[last]) : to;
      }
      float next = VISITED;
      for (int subcell = 0; subcell < walls.length; subcell++) {
        if (walls[subcell] > to) {
          next = Float.isNaN(next) ? walls[subcell] : Math.min(next, walls[subcell]);
        } else if (walls[subcell] >= from) {
          visitors.get(subcell).add(found);
        }
      }
      if (!Float.isNaN(next)) {
        ownWalls.putIfAbsent(cell, from);
      }
      unvisited[cell] = next;
    }
  }

  private final ReadAhead directories = new ReadAhead();
  private final ReadAhead codes = new ReadAhead();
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
  public void search(List<Candidates> batch) {
    Walls[] walls =
        Walls.of(batch.stream().map(each -> each.point).toList(), codebook.centroids(), kernels);
    List<Query> queries =
        IntStream.range(0, walls.length)
            .mapToObj(at -> new Query(batch.get(at), walls[at]))
            .toList();
    int most = FIRST_WAVE;
    while (wave(queries, most)) {
      most = (int) Math.min(Integer.MAX_VALUE, (long) most * WAVE_GROWTH);
    }
  }

  /** Whether any query had a cell left to visit. */
  private boolean wave(List<Query> queries, int most) {
    IntStream.Builder visitedCells = IntStream.builder();
    List<Query> queryOfVisit = new ArrayList<>();
    float[] nearestWall = new float[codebook.cells()];
    Arrays.fill(nearestWall, Float.POSITIVE_INFINITY);
    SmallestKeys next = new SmallestKeys();
    for (Query query : queries) {
      float limit = query.limit();
      float[] toCell = query.unvisited;
      next.reset(1, Math.min(most, toCell.length));
      for (int cell = 0; cell < toCell.length; cell++) {
        if (toCell[cell] <= limit && toCell[cell] <= next.limit(0)) {
          next.add(0, SmallestKeys.key(toCell[cell], cell));
        }
      }
      for (int at = next.trim(0) - 1; at >= 0; at--) {
        int cell = SmallestKeys.number(next.get(0, at));
        visitedCells.add(cell);
        queryOfVisit.add(query);
        nearestWall[cell] = Math.min(nearestWall[cell], toCell[cell]);
      }
    }
    Buckets visits = Buckets.of(visitedCells.build().toArray(), codebook.cells());
    IntStream.range(0, codebook.cells())
        .filter(cell -> visits.size(cell) > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(cell -> nearestWall[cell]))
        .forEach(cell -> open(cell, visits.select(cell, queryOfVisit), most / 2));
    directories.finish();
    codes.finish();
    return !queryOfVisit.isEmpty();
  }

  private void open(int cell, List<Query> queries, int mostSubcells) {
    // The cells before this one may have brought the limits nearer.
    if (queries.stream().anyMatch(query -> query.needs(cell))) {
      Supplier<Subcells> subcells = Subcells.read(codebook, cell, cells, kernels);
      directories.add(
          () ->
              visit(
                  cell,
                  subcells.get(),
                  queries.stream().filter(query -> query.needs(cell)).toList(),
                  mostSubcells));
    }
  }

  private void visit(int cell, Subcells subcells, List<Query> queries, int most) {
    float[] toCell = new float[queries.size()];
    for (int at = 0; at < toCell.length; at++) {
      toCell[at] = queries.get(at).wall(cell);
    }
    float[][] walls =
        subcells.walls(queries.stream().map(query -> query.found.point).toList(), toCell);
    List<List<Candidates>> visitors = new ArrayList<>();
    subcells.ranges.forEach(range -> visitors.add(new ArrayList<>()));
    for (int at = 0; at < toCell.length; at++) {
      queries.get(at).visit(cell, walls[at], most, visitors);
    }
    for (int subcell = 0; subcell < visitors.size(); subcell++) {
      List<Candidates> own = visitors.get(subcell);
      if (!own.isEmpty()) {
        Iterator<ByteBuffer> blocks = cells.read(subcells.ranges.get(subcell));
        codes.add(() -> scan(cell, blocks, own));
      }
    }
  }

  private void scan(int cell, Iterator<ByteBuffer> blocks, List<Candidates> visitors) {
    scanner.start(codebook.partitioner().centroid(cell), visitors);
    blocks.forEachRemaining(
        entries ->
            scanner.scan(
                entries, address -> isAllowed.test(address) ? address : Candidates.EXCLUDED));
  }
}
