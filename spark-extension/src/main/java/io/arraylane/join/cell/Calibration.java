package io.arraylane.join.cell;

import io.arraylane.index.Calibrator;
import io.arraylane.index.Probes;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shared;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.StoredSide;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Follows the sample through the levels of an approximate join. At each level it finds the least
 * radius at which enough of the sample's true pairs still share a cell. On the driver.
 */
final class Calibration {
  // The rows whose matches are farthest, and how much less than the others they may find.
  private static final double HARD_SHARE = 0.05;
  private static final double HARD_ALLOWANCE = 0.07;

  /** A sampled row or one of its targets, and the regions that it has been sent to. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Point(UnsafeRow key, float[] coordinates, boolean isLeft, int[] regions)
      implements Serializable {}

  /**
   * The cells of one region that a point can lie in, each with the least radius that puts it there.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Located(int point, int region, int[] cells, float[] radii)
      implements Serializable {}

  /** The points that lie in one region, by their numbers. */
  private record InRegion(int region, List<Integer> points) implements Serializable {}

  private final JoinContext context;
  private final Sample sample;
  // Each query's point is followed by those of its targets.
  private final List<Point> points;

  /** Before the first level. */
  Calibration(JoinContext context, Sample sample, StoredSide left) {
    this(context, sample, new ArrayList<>());
    for (Sample.Query query : sample.queries) {
      int[] regions = {query.key() == null ? 0 : left.bucketOf(query.key())};
      points.add(new Point(query.key(), query.point(), true, regions));
      query.targets().forEach(target -> points.add(new Point(query.key(), target, false, regions)));
    }
  }

  private Calibration(JoinContext context, Sample sample, List<Point> points) {
    this.context = context;
    this.sample = sample;
    this.points = points;
  }

  /**
   * One level's result.
   *
   * @param leftCopies how many cells of this level a left row lies in, on average, for each region
   *     that it is in
   * @param next the calibration for the level after
   */
  record Result(
      Overlap overlap, double recall, double leftCopies, double rightCopies, Calibration next) {}

  /** Nothing if no radius gives the recall. The radius of {@code overlap} is ignored. */
  Optional<Result> calibrate(CellModels models, Overlap overlap, double recall) {
    List<Map<Integer, Float>> radii = radiiOfCells(models, overlap);
    List<Calibrator.Row> rows = new ArrayList<>();
    int at = 0;
    for (Sample.Query query : sample.queries) {
      Map<Integer, Float> own = radii.get(at++);
      float[] needed = new float[query.targets().size()];
      for (int target = 0; target < needed.length; target++) {
        needed[target] = radiusToShareACell(own, radii.get(at++));
      }
      rows.add(new Calibrator.Row(needed, query.weight()));
    }
    Calibrator all = new Calibrator(rows);
    float radius = all.leastRadius(estimate -> estimate.lowerLimit() >= recall);
    if (radius == Float.POSITIVE_INFINITY) {
      return Optional.empty();
    }
    // Hard rows that no radius helps are left to the audit after the search.
    float forHardRows =
        hardest(rows).leastRadius(estimate -> estimate.recall() >= recall - HARD_ALLOWANCE);
    float chosen = Float.isFinite(forHardRows) ? Math.max(radius, forHardRows) : radius;
    List<Point> sent = new ArrayList<>();
    for (Point point : points) {
      int[] cells =
          radii.get(sent.size()).entrySet().stream()
              .filter(cell -> cell.getValue() <= chosen)
              .mapToInt(Map.Entry::getKey)
              .toArray();
      sent.add(new Point(point.key(), point.coordinates(), point.isLeft(), cells));
    }
    return Optional.of(
        new Result(
            overlap.withRadius(chosen),
            all.estimate(chosen).recall(),
            copies(sent, true) / copies(points, true),
            copies(sent, false) / copies(points, false),
            new Calibration(context, sample, sent)));
  }

  private Calibrator hardest(List<Calibrator.Row> rows) {
    return new Calibrator(
        IntStream.range(0, context.ranking().ranks() ? rows.size() : 0)
            .boxed()
            .sorted(Comparator.comparingLong(row -> -sample.queries.get(row).worstPosition()))
            .limit((long) (HARD_SHARE * rows.size()))
            .map(rows::get)
            .toList());
  }

  private static double copies(List<Point> points, boolean ofLeft) {
    return points.stream()
        .filter(point -> point.isLeft() == ofLeft)
        .mapToInt(point -> point.regions().length)
        .average()
        .orElse(1);
  }

  private static float radiusToShareACell(Map<Integer, Float> one, Map<Integer, Float> other) {
    float least = Float.POSITIVE_INFINITY;
    for (Map.Entry<Integer, Float> cell : one.entrySet()) {
      least =
          Math.min(
              least,
              Math.max(
                  cell.getValue(), other.getOrDefault(cell.getKey(), Float.POSITIVE_INFINITY)));
    }
    return least;
  }

  /**
   * For each point, the cells that it can lie in, each with the least radius that puts it there.
   */
  private List<Map<Integer, Float>> radiiOfCells(CellModels models, Overlap overlap) {
    int[] firstCells = models.firstCells();
    List<Map<Integer, Float>> radii =
        Stream.<Map<Integer, Float>>generate(HashMap::new).limit(points.size()).toList();
    for (Located located : locate(models, overlap)) {
      for (int probe = 0; probe < located.cells().length; probe++) {
        radii
            .get(located.point())
            .put(firstCells[located.region()] + located.cells()[probe], located.radii()[probe]);
      }
    }
    return radii;
  }

  /** The centroids stay on the executors, so the points go to them. */
  private List<Located> locate(CellModels models, Overlap overlap) {
    Map<Integer, List<Integer>> byRegion = new TreeMap<>();
    for (int point = 0; point < points.size(); point++) {
      for (int region : points.get(point).regions()) {
        byRegion.computeIfAbsent(region, unused -> new ArrayList<>()).add(point);
      }
    }
    List<InRegion> work =
        byRegion.entrySet().stream()
            .map(each -> new InRegion(each.getKey(), each.getValue()))
            .toList();
    Shared<Point[]> shared = new Shared<>(models.stored().context(), points.toArray(Point[]::new));
    // Every task fetches all the points, so there are few tasks.
    int cores = Math.max(1, Math.min(context.cluster().cores(), 64) / 4);
    List<Located> located =
        Partitions.collect(
            StoredRows.tasks(
                Batches.of(work, each -> each.points().size(), cores, Double.POSITIVE_INFINITY),
                List.of(models.stored()),
                Located.class,
                batch ->
                    Iterators.flatten(
                        batch.iterator(),
                        each ->
                            locate(
                                each,
                                shared.value(),
                                models.locator(each.region(), overlap.maxCells()),
                                overlap))));
    shared.release();
    return located;
  }

  private static Iterator<Located> locate(
      InRegion work, Point[] points, CellModel.Locator locator, Overlap overlap) {
    List<Point> own = work.points().stream().map(point -> points[point]).toList();
    Probes[] probes =
        locator.probes(
            own.stream().map(Point::key).toList(), own.stream().map(Point::coordinates).toList());
    List<Located> located = new ArrayList<>();
    for (int at = 0; at < probes.length; at++) {
      float[] radii = new float[probes[at].cells().length];
      for (int probe = 0; probe < radii.length; probe++) {
        radii[probe] = overlap.radiusFor(probes[at], probe, own.get(at).isLeft());
      }
      located.add(new Located(work.points().get(at), work.region(), probes[at].cells(), radii));
    }
    return located.iterator();
  }
}
