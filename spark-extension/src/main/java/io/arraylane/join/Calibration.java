package io.arraylane.join;

import io.arraylane.cluster.CentroidFinder;
import io.arraylane.cluster.Probing;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.search.Ranking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The exact answer for a sample of the left rows, under the join's own keys and conditions. It
 * shows how far a row must probe for the recall, and what that would cost. On the driver.
 */
final class Calibration {
  private static final int RANKED_ROWS = 1000;

  // Under a threshold, most rows may have no pair at all.
  private static final int THRESHOLD_ROWS = 4096;
  private static final int MAX_PAIRS = 100_000;

  // A sample that is luckier than this comes about once in 160.
  private static final double STANDARD_ERRORS = 2.5;

  private final Cells cells;
  private final JoinSide side;
  private final Kernels kernels;
  private final List<UnsafeRow> rows;
  // For each sampled row, the remoteness of each of its true pairs' cells.
  private final List<float[]> depths = new ArrayList<>();

  /** How to probe, and what that gave for the sample. */
  record Plan(Probing probing, double recall, Cells cells, List<int[]> probed) {
    /** The share of the right rows that a left row meets. Like those below, it is a mean. */
    double shareMet() {
      return mean(each -> each.mapToDouble(cell -> cells.shares[cell]).sum());
    }

    double probes() {
      return mean(each -> (double) each.count());
    }

    /** How many regions a left row goes to. */
    double copies(int regions) {
      return mean(
          each ->
              (double)
                  each.map(cell -> Cells.region(cell, cells.count(), regions)).distinct().count());
    }

    private double mean(ToDoubleFunction<IntStream> measure) {
      return probed.stream().map(Arrays::stream).mapToDouble(measure).average().orElse(0);
    }
  }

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
    side = all.side();
    kernels = setup.kernels();
    rows = sample.stored().collect();
    Function<InternalRow, float[]> points = cells.points(side, kernels);
    Function<List<float[]>, float[][]> gaps = cells.gaps(kernels);
    for (Iterator<List<UnsafeRow>> batches = batches(); batches.hasNext(); ) {
      List<UnsafeRow> batch = batches.next();
      List<float[]> located = batch.stream().map(points).toList();
      Iterator<float[]> next =
          Arrays.asList(gaps.apply(located.stream().filter(Objects::nonNull).toList())).iterator();
      for (int at = 0; at < batch.size(); at++) {
        float[] own = located.get(at) == null ? null : next.next();
        List<long[]> pairs = byLeft.getOrDefault(batch.get(at).getLong(JoinSide.NUMBER), List.of());
        float[] depth = new float[pairs.size()];
        for (int pair = 0; pair < depth.length; pair++) {
          int home = homes.get(pairs.get(pair)[1]);
          depth[pair] = own == null ? Float.POSITIVE_INFINITY : Probing.remoteness(own, home);
        }
        depths.add(depth);
      }
    }
  }

  private Iterator<List<UnsafeRow>> batches() {
    return Iterators.grouped(rows.iterator(), CentroidFinder.BATCH);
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
                (partition, input) -> Iterators.each(input, pair -> pair.withLeft(null))),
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
                          pair -> Hashing.mix(Hashing.mix(pair[0]) + pair[1])));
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
                  Iterators.filter(rows, row -> numbers.contains(row.getLong(JoinSide.NUMBER))),
                  homes,
                  (row, home) ->
                      List.of(new long[] {row.getLong(JoinSide.NUMBER), home[0]}).iterator());
            });
    return Partitions.collect(found).stream()
        .collect(Collectors.toMap(pair -> pair[0], pair -> (int) pair[1]));
  }

  /** The least reach that gives the recall, with room for the sample's luck. */
  Optional<Plan> planFor(double recall) {
    double[] reaches =
        depths.stream()
            .flatMapToDouble(each -> IntStream.range(0, each.length).mapToDouble(at -> each[at]))
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    int low = 0;
    int high = reaches.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (assuredRecall((float) reaches[middle]) >= recall) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low == reaches.length ? Optional.empty() : Optional.of(plan((float) reaches[low]));
  }

  private Plan plan(float reach) {
    Function<List<UnsafeRow>, int[][]> locator =
        cells.probes(side, new Probing(reach, cells.count()), kernels);
    List<int[]> probed = new ArrayList<>();
    batches().forEachRemaining(batch -> probed.addAll(Arrays.asList(locator.apply(batch))));
    int most = probed.stream().mapToInt(each -> each.length).max().orElseThrow();
    return new Plan(new Probing(reach, most), recall(reach), cells, probed);
  }

  /** The share of the sample's true pairs that lie within the reach. */
  private double recall(float reach) {
    return (double) depths.stream().mapToLong(each -> found(each, reach)).sum() / pairs();
  }

  /** Rows were sampled, not pairs, and a row's pairs are found or missed together. */
  private double assuredRecall(float reach) {
    double recall = recall(reach);
    double variance =
        depths.stream()
            .mapToDouble(each -> Math.pow((double) found(each, reach) - recall * each.length, 2))
            .sum();
    double rowsWithPairs = (double) depths.stream().filter(each -> each.length > 0).count();
    // A few rows may show no miss at all, and so no variance. One more row could have been a miss.
    return recall - Math.max(STANDARD_ERRORS * Math.sqrt(variance) / pairs(), 3 / rowsWithPairs);
  }

  private double pairs() {
    return depths.stream().mapToDouble(each -> each.length).sum();
  }

  private static int found(float[] depths, float reach) {
    int found = 0;
    for (float depth : depths) {
      found += depth <= reach ? 1 : 0;
    }
    return found;
  }

  /** The share of the rows that have fewer than k pairs in all, and so are sure to fall short. */
  double shareWithFewerThan(int k, Plan plan) {
    // A row without an embedding probes nothing, and costs nothing.
    long lacking =
        IntStream.range(0, depths.size())
            .filter(row -> plan.probed().get(row).length > 0 && depths.get(row).length < k)
            .count();
    return (double) lacking / depths.size();
  }
}
