package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The queries from which {@link ProbeLimits} are measured: rows of the table, and made-up queries
 * that stand for other data sets. Each is scored against all codes, to see in which cells its
 * neighbours lie.
 */
public final class ProbeTrial implements Serializable {
  private static final long serialVersionUID = 1L;

  /** So many rows of the table are enough. */
  public static final int ROWS = 640;

  private static final int FOREIGN_PER_KIND = 64;
  // A foreign query is the mean of so many rows, or else noise.
  private static final List<Integer> MIXTURES = List.of(2, 8, 0);

  // A row's distance to itself and its copies is below this share of that to its centroid.
  private static final double SAME = 0.05;

  // Room for the row itself and some copies.
  private static final int KEPT = ProbeLimits.MAX_RANK + 32;

  private final List<float[]> queries = new ArrayList<>();
  private final List<Integer> kinds = new ArrayList<>();

  /** From a random sample of the index's points. */
  public ProbeTrial(IndexSpace space, List<float[]> rows) {
    rows.forEach(row -> add(space, 0, row.clone()));
    Random random = new Random(0);
    for (int kind = 0; kind < MIXTURES.size() && !rows.isEmpty(); kind++) {
      for (int made = 0; made < FOREIGN_PER_KIND; made++) {
        add(space, kind + 1, foreign(rows, MIXTURES.get(kind), random));
      }
    }
  }

  private void add(IndexSpace space, int kind, float[] point) {
    space.makeQuery(point);
    queries.add(point);
    kinds.add(kind);
  }

  private static float[] foreign(List<float[]> rows, int mixed, Random random) {
    float[] point = new float[rows.get(0).length];
    for (int part = 0; part < mixed; part++) {
      float[] row = rows.get(random.nextInt(rows.size()));
      for (int i = 0; i < point.length; i++) {
        point[i] += row[i] / mixed;
      }
    }
    for (int i = 0; mixed == 0 && i < point.length; i++) {
      point[i] = rows.get(random.nextInt(rows.size()))[i];
    }
    return point;
  }

  /** For each query, its nearest rows in these cells, as keys of a distance and a wall's bits. */
  public long[][] search(Codebook codebook, int from, int to, CellSource cells, Kernels kernels) {
    List<Candidates> found =
        queries.stream().map(each -> new Candidates(each, KEPT, Double.POSITIVE_INFINITY)).toList();
    CodeScanner scanner = new CodeScanner(codebook.dimensions(), 0, kernels);
    Walls[] walls = Walls.of(queries, codebook.centroids(), kernels);
    // A row is offered under the number of its subcell here, which has each query's wall.
    List<float[]> wallsOfSubcells = new ArrayList<>();
    ReadAhead reads = new ReadAhead();
    for (int cell = from; cell < to; cell++) {
      Subcells subcells = Subcells.read(codebook, cell, cells, kernels).get();
      float[] toCell = new float[walls.length];
      for (int query = 0; query < walls.length; query++) {
        toCell[query] = walls[query].toCell()[cell];
      }
      float[][] toSubcells = subcells.walls(queries, toCell);
      float[] centroid = codebook.partitioner().centroid(cell);
      for (int subcell = 0; subcell < subcells.ranges.size(); subcell++) {
        long label = wallsOfSubcells.size();
        wallsOfSubcells.add(column(toSubcells, subcell));
        Iterator<ByteBuffer> blocks = cells.read(subcells.ranges.get(subcell));
        reads.add(
            () -> {
              scanner.start(centroid, found);
              blocks.forEachRemaining(entries -> scanner.scan(entries, address -> label));
            });
      }
    }
    reads.finish();
    return IntStream.range(0, walls.length)
        .mapToObj(query -> keys(found.get(query), query, wallsOfSubcells))
        .toArray(long[][]::new);
  }

  private static float[] column(float[][] rows, int place) {
    float[] column = new float[rows.length];
    for (int row = 0; row < rows.length; row++) {
      column[row] = rows[row][place];
    }
    return column;
  }

  private static long[] keys(Candidates found, int query, List<float[]> wallsOfSubcells) {
    long[] subcells = found.addresses();
    float[] distances = found.distances();
    long[] keys = new long[Math.min(KEPT, subcells.length)];
    for (int at = 0; at < keys.length; at++) {
      float wall = wallsOfSubcells.get((int) subcells[at])[query];
      keys[at] = SmallestKeys.key(distances[at], Float.floatToRawIntBits(wall));
    }
    return keys;
  }

  /** One query's results from two searches, as from one. */
  public static long[] merge(long[] one, long[] other) {
    return LongStream.concat(Arrays.stream(one), Arrays.stream(other))
        .sorted()
        .limit(KEPT)
        .toArray();
  }

  public int queries() {
    return queries.size();
  }

  /** From the result of a search of all cells. */
  public ProbeLimits limits(Codebook codebook, long[][] nearest, Kernels kernels) {
    Walls[] walls = Walls.of(queries, codebook.centroids(), kernels);
    List<ProbeLimits.Answer> answers = new ArrayList<>();
    for (int query = 0; query < walls.length; query++) {
      float toCentroid = walls[query].toCentroid();
      // A row finds itself in its own cell, which would flatter the index.
      long[] keys =
          Arrays.stream(nearest[query])
              .skip(kinds.get(query) == 0 ? 1 : 0)
              .filter(key -> SmallestKeys.value(key) > SAME * toCentroid)
              .toArray();
      float[] distances = new float[keys.length];
      float[] toCells = new float[keys.length];
      for (int at = 0; at < keys.length; at++) {
        distances[at] = SmallestKeys.value(keys[at]);
        toCells[at] = Float.intBitsToFloat(SmallestKeys.number(keys[at]));
      }
      answers.add(new ProbeLimits.Answer(kinds.get(query), toCentroid, distances, toCells));
    }
    return ProbeLimits.fit(answers);
  }
}
