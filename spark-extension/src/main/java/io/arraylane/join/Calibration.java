package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Ranking;
import io.arraylane.search.Shuffling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The exact answer for a sample of the left rows, under the join's own keys and conditions. It
 * shows how many cells a row must probe for the recall, and what that would cost. On the driver.
 */
final class Calibration {
  private static final int RANKED_ROWS = 1000;

  // Under a threshold, most rows may have no pair at all.
  private static final int THRESHOLD_ROWS = 4096;
  private static final int MAX_PAIRS = 100_000;

  // A sample that is luckier than this comes about once in 160.
  private static final double STANDARD_ERRORS = 2.5;

  private final Cells cells;

  // For each sampled row, all cells in the order that it probes them, and where in that order each
  // of its true pairs lies.
  private final List<int[]> probes = new ArrayList<>();
  private final List<int[]> depths = new ArrayList<>();

  Calibration(
      JoinSetup setup, StoredSide.Filled lefts, StoredSide.Filled rights, Broadcast<Cells> shared) {
    cells = shared.value();
    StoredSide all = lefts.stored();
    Ranking ranking = setup.search().ranking();
    // Under a ranking, every sampled pair is kept.
    int most =
        ranking.ranks() ? Math.min(RANKED_ROWS, MAX_PAIRS / 2 / ranking.k()) : THRESHOLD_ROWS;
    double wanted = Math.min(most, (double) all.rows() / 8);
    StoredSide.Filled sample =
        all.subset(
            all.drawnAfresh(
                Math.min(wanted, all.rowsIn(StoredSide.SAMPLE_BYTES)), setup.capacity()));
    List<long[]> truth = truth(setup, sample, rights);
    Map<Long, Integer> homes =
        homes(
            setup,
            rights.stored(),
            shared,
            truth.stream().map(pair -> pair[1]).collect(Collectors.toCollection(HashSet::new)));
    Map<Long, List<long[]>> byLeft = truth.stream().collect(Collectors.groupingBy(pair -> pair[0]));
    List<UnsafeRow> rows = sample.stored().collect();
    int[][] orders = cells.probes(all.side(), cells.count(), setup.kernels()).apply(rows);
    int[] depthOfCell = new int[cells.count()];
    for (int row = 0; row < orders.length; row++) {
      Arrays.fill(depthOfCell, cells.count());
      for (int depth = 0; depth < orders[row].length; depth++) {
        depthOfCell[orders[row][depth]] = depth;
      }
      probes.add(orders[row]);
      depths.add(
          byLeft.getOrDefault(rows.get(row).getLong(JoinSide.NUMBER), List.of()).stream()
              .mapToInt(pair -> depthOfCell[homes.get(pair[1])])
              .toArray());
    }
  }

  /** The numbers of each pair's rows; of a fair share of the pairs, if there are too many. */
  private static List<long[]> truth(
      JoinSetup setup, StoredSide.Filled sample, StoredSide.Filled rights) {
    PairLayout layout = setup.layout();
    RDD<Pair> pairs = new StoredJoin(setup.forNumbersOnly()).pairs(sample, rights);
    Shelf found =
        Pair.shelve(
            Partitions.map(
                pairs,
                Pair.class,
                (partition, input) -> Partitions.each(input, pair -> pair.withLeft(null))),
            1,
            (left, right) -> 0);
    return Partitions.collect(
        Shelf.tasks(
            1,
            List.of(found),
            long[].class,
            task -> {
              PriorityQueue<long[]> kept =
                  new PriorityQueue<>(
                      Comparator.comparingLong(
                          pair -> Shuffling.mix(Shuffling.mix(pair[0]) + pair[1])));
              Pair.read(found.open(), layout)
                  .forEachRemaining(
                      pair -> {
                        kept.add(new long[] {pair.leftNumber(), pair.rightNumber()});
                        if (kept.size() > MAX_PAIRS) {
                          kept.remove();
                        }
                      });
              return kept.iterator();
            }));
  }

  private static Map<Long, Integer> homes(
      JoinSetup setup, StoredSide rights, Broadcast<Cells> cells, Set<Long> numbers) {
    Kernels kernels = setup.kernels();
    RDD<long[]> found =
        rights.each(
            setup.capacity(),
            long[].class,
            rows -> {
              Function<List<UnsafeRow>, int[][]> homes =
                  cells.value().homes(rights.side(), kernels);
              return Routing.located(
                  Partitions.filter(rows, row -> numbers.contains(row.getLong(JoinSide.NUMBER))),
                  homes,
                  (row, home) ->
                      List.of(new long[] {row.getLong(JoinSide.NUMBER), home[0]}).iterator());
            });
    return Partitions.collect(found).stream()
        .collect(Collectors.toMap(pair -> pair[0], pair -> (int) pair[1]));
  }

  /** The fewest probes that give the recall, with room for the sample's luck. */
  OptionalInt probesFor(double recall) {
    int low = 1;
    int high = cells.count() + 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (assuredRecall(middle) >= recall) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low > cells.count() ? OptionalInt.empty() : OptionalInt.of(low);
  }

  /** The share of the sample's true pairs that so many probes find. */
  double recall(int count) {
    return (double) depths.stream().mapToLong(each -> found(each, count)).sum() / pairs();
  }

  /** Rows were sampled, not pairs, and a row's pairs are found or missed together. */
  private double assuredRecall(int count) {
    double recall = recall(count);
    double variance =
        depths.stream()
            .mapToDouble(each -> Math.pow((double) found(each, count) - recall * each.length, 2))
            .sum();
    double rowsWithPairs = (double) depths.stream().filter(each -> each.length > 0).count();
    // A few rows may show no miss at all, and so no variance. One more row could have been a miss.
    return recall - Math.max(STANDARD_ERRORS * Math.sqrt(variance) / pairs(), 3 / rowsWithPairs);
  }

  private double pairs() {
    return depths.stream().mapToDouble(each -> each.length).sum();
  }

  private static long found(int[] depths, int count) {
    return Arrays.stream(depths).filter(depth -> depth < count).count();
  }

  /** The share of the rows that have fewer than k pairs in all, and so are sure to fall short. */
  double shareWithFewerThan(int k) {
    // A row without an embedding probes nothing, and costs nothing.
    long lacking =
        IntStream.range(0, depths.size())
            .filter(row -> probes.get(row).length > 0 && depths.get(row).length < k)
            .count();
    return (double) lacking / depths.size();
  }

  /** The share of the right rows that a left row meets, on average. */
  double shareMet(int count) {
    return mean(count, probed -> probed.mapToDouble(cell -> cells.shares[cell]).sum());
  }

  /** How many regions a left row goes to, on average. */
  double copies(int count, int regions) {
    return mean(
        count,
        probed ->
            (double)
                probed.map(cell -> Cells.region(cell, cells.count(), regions)).distinct().count());
  }

  private double mean(int count, ToDoubleFunction<IntStream> measure) {
    return probes.stream()
        .mapToDouble(order -> measure.applyAsDouble(Arrays.stream(order).limit(count)))
        .average()
        .orElse(0);
  }
}
