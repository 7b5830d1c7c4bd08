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
  // In real embeddings, nearly all hard rows are among so many that are farthest from a centroid.
  private static final double FAR_SHARE = 0.08;
  // The factor for their radius doubles until the hard rows find enough.
  private static final float FIRST_FAR_FACTOR = 2;
  private static final float LAST_FAR_FACTOR = 8;
  // To raise every row's radius by more would cost more than to search the hard rows again.
  private static final float MAX_RAISE = 1.4f;

  /** A sampled row or one of its targets, its nearest region, and all that it has been sent to. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Point(UnsafeRow key, float[] coordinates, boolean isLeft, int home, int[] regions)
      implements Serializable {}

  /** The cells of one region that a point can lie in. */
  private record Located(int point, int region, Probes probes) implements Serializable {}

  /** One of those cells. */
  private record Place(Probes probes, int probe, boolean isSecondary) {
    float radius(Overlap overlap, boolean isLeft) {
      return overlap.radiusFor(probes, probe, isLeft, isSecondary);
    }
  }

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
      points.add(new Point(query.key(), query.point(), true, regions[0], regions));
      query
          .targets()
          .forEach(
              target -> points.add(new Point(query.key(), target, false, regions[0], regions)));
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

  /**
   * Nothing if no radius gives the recall.
   *
   * @param share the share of all allowed misses that this level and those before it may cause
   */
  Optional<Result> calibrate(CellModels models, Overlap uncalibrated, double recall, double share) {
    List<Located> located = locate(models, uncalibrated.maxCells());
    List<Map<Integer, Place>> places = places(located, models.firstCells());
    double hardRecall = 1 - share * (1 - recall + HARD_ALLOWANCE);
    float farDistance = farDistance(located);
    for (float factor = FIRST_FAR_FACTOR; ; factor *= 2) {
      Overlap overlap = uncalibrated.withFarRows(farDistance, factor);
      List<Calibrator.Row> rows = neededRadii(places, overlap);
      Calibrator all = new Calibrator(rows);
      float radius = all.leastRadius(estimate -> estimate.lowerLimit() >= 1 - share * (1 - recall));
      if (radius == Float.POSITIVE_INFINITY) {
        return Optional.empty();
      }
      Calibrator hard = hardest(rows);
      if (hard.estimate(radius).recall() >= hardRecall || factor >= LAST_FAR_FACTOR) {
        // Hard rows that need more than this are left to the audit after the search.
        float forHardRows =
            hard.leastRadius(
                estimate -> estimate.recall() + estimate.standardError() >= hardRecall);
        float chosen = forHardRows <= MAX_RAISE * radius ? Math.max(radius, forHardRows) : radius;
        return Optional.of(
            result(places, overlap.withRadius(chosen), all.estimate(chosen).recall()));
      }
    }
  }

  /** Under a threshold, no row is far. */
  private float farDistance(List<Located> located) {
    double[] distances =
        located.stream()
            .filter(each -> points.get(each.point()).isLeft() && context.ranking().ranks())
            .mapToDouble(each -> each.probes().distance())
            .sorted()
            .toArray();
    return distances.length == 0
        ? Float.POSITIVE_INFINITY
        : (float) distances[(int) ((1 - FAR_SHARE) * distances.length)];
  }

  /** For each query, the least radius at which it shares a cell with each of its targets. */
  private List<Calibrator.Row> neededRadii(List<Map<Integer, Place>> places, Overlap overlap) {
    List<Calibrator.Row> rows = new ArrayList<>();
    int at = 0;
    for (Sample.Query query : sample.queries) {
      Map<Integer, Place> own = places.get(at++);
      float[] needed = new float[query.targets().size()];
      for (int target = 0; target < needed.length; target++) {
        needed[target] = radiusToShareACell(own, places.get(at++), overlap);
      }
      rows.add(new Calibrator.Row(needed, query.weight()));
    }
    return rows;
  }

  private Result result(List<Map<Integer, Place>> places, Overlap overlap, double recall) {
    List<Point> sent = new ArrayList<>();
    for (Point point : points) {
      Map<Integer, Place> own = places.get(sent.size());
      int home =
          own.keySet().stream()
              .filter(cell -> own.get(cell).probe() == 0 && !own.get(cell).isSecondary())
              .findAny()
              .orElseThrow();
      int[] cells =
          own.entrySet().stream()
              .filter(cell -> cell.getValue().radius(overlap, point.isLeft()) <= overlap.radius())
              .mapToInt(Map.Entry::getKey)
              .toArray();
      sent.add(new Point(point.key(), point.coordinates(), point.isLeft(), home, cells));
    }
    return new Result(
        overlap,
        recall,
        copies(sent, true) / copies(points, true),
        copies(sent, false) / copies(points, false),
        new Calibration(context, sample, sent));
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

  private static float radiusToShareACell(
      Map<Integer, Place> query, Map<Integer, Place> target, Overlap overlap) {
    float least = Float.POSITIVE_INFINITY;
    for (Map.Entry<Integer, Place> cell : query.entrySet()) {
      Place other = target.get(cell.getKey());
      if (other != null) {
        least =
            Math.min(
                least,
                Math.max(cell.getValue().radius(overlap, true), other.radius(overlap, false)));
      }
    }
    return least;
  }

  /** For each point, the cells that it can lie in. */
  private List<Map<Integer, Place>> places(List<Located> located, int[] firstCells) {
    List<Map<Integer, Place>> places =
        Stream.<Map<Integer, Place>>generate(HashMap::new).limit(points.size()).toList();
    for (Located each : located) {
      int[] cells = each.probes().cells();
      boolean isSecondary = each.region() != points.get(each.point()).home();
      for (int probe = 0; probe < cells.length; probe++) {
        places
            .get(each.point())
            .put(
                firstCells[each.region()] + cells[probe],
                new Place(each.probes(), probe, isSecondary));
      }
    }
    return places;
  }

  /** The centroids stay on the executors, so the points go to them. */
  private List<Located> locate(CellModels models, int maxCells) {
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
                                each, shared.value(), models.locator(each.region(), maxCells)))));
    shared.release();
    return located;
  }

  private static Iterator<Located> locate(
      InRegion work, Point[] points, CellModel.Locator locator) {
    List<Point> own = work.points().stream().map(point -> points[point]).toList();
    Probes[] probes =
        locator.probes(
            own.stream().map(Point::key).toList(), own.stream().map(Point::coordinates).toList());
    return IntStream.range(0, probes.length)
        .mapToObj(at -> new Located(work.points().get(at), work.region(), probes[at]))
        .iterator();
  }
}
