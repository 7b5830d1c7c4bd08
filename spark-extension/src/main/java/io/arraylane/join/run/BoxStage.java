package io.arraylane.join.run;

import io.arraylane.function.metric.Bound;
import io.arraylane.function.metric.Metric;
import io.arraylane.index.KdRegions;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shared;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.plan.RowGroup;
import io.arraylane.plan.Search;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.search.Hashing;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.FlatVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Runs a {@link JoinPlan.ByBox}: an exact join in few dimensions. A right row goes to its own box,
 * and a left row to each box within its radius. Under a threshold, that is the threshold. Otherwise
 * it is the distance of the row's k-th match among a sample of the right rows, which no true match
 * can exceed.
 */
public final class BoxStage implements Serializable {
  private static final long serialVersionUID = 1L;

  // These cover the rounding of a score: as a share of a distance, in a cosine, and near zero.
  private static final double RELATIVE_MARGIN = 1e-4;
  private static final double COSINE_MARGIN = 1e-4;
  private static final double SMALLEST = 1e-15;
  private static final double LARGEST = 1e15;
  private static final int BATCH_ROWS = 50_000;

  private final JoinContext context;
  private final int size;
  private final KdRegions boxes;
  private final Shared<UnsafeRow[]> sample;
  private final transient double copies;

  /** Samples the right side, and cuts the space into boxes. */
  public BoxStage(JoinContext context, JoinPlan.ByBox plan, StoredSide right) {
    this.context = context;
    size = right.size().size();
    List<UnsafeRow> rows = right.collect(right.sample(plan.sampleRows(), context.cluster()));
    List<double[]> points = points(right.side(), rows);
    boxes =
        new KdRegions(
            points.stream().filter(point -> point != null && point.length > 0).toList(),
            plan.boxes());
    sample = new Shared<>(right.rows().context(), rows.toArray(UnsafeRow[]::new));
    double radius = context.ranking().ranks() ? 0 : radius(context.search().goal().worstScore());
    copies =
        points.stream()
            .limit(1000)
            .mapToInt(point -> boxesOf(point, radius).length)
            .average()
            .orElse(1);
  }

  /**
   * Whether the search wants pairs that are near by a distance or a cosine, and nothing else
   * decides.
   */
  public static boolean suits(Search search) {
    Metric metric = search.score().metric();
    Ranking ranking = search.ranking();
    return metric.bound().filter(bound -> bound.geometry() != Bound.Geometry.PRODUCT).isPresent()
        && metric.isSimilarity() == search.goal().wantsLargeScores()
        && ranking.nulls() == Ranking.Nulls.DROPPED
        && !ranking.keepsTies()
        && (ranking.ranks()
            ? search.goal().formula().steps().isEmpty()
            : Double.isFinite(search.goal().worstScore()));
  }

  /** At least how many boxes a row goes to, on average, as the sample shows. */
  public double copies() {
    return copies;
  }

  public SearchStage.Matches run(StoredSide left, StoredSide right) {
    StoredRows rights = route(right, false);
    StoredRows lefts = route(left, true);
    List<RowGroup> groups =
        IntStream.range(0, boxes.regions())
            .mapToObj(box -> RowGroup.ofBucket(box, lefts, rights))
            .toList();
    JoinPlan.ByKey plan = context.planner(false).planEachGroup(left.size(), right.size(), groups);
    SearchSpec spec =
        SearchSpec.of(context, context.model(left, right), true, context.search().outer());
    RDD<MatchList> found =
        StoredRows.tasks(
            plan.tasks(),
            List.of(lefts, rights),
            MatchList.class,
            pairs -> new SearchTask(spec).search(pairs, lefts, rights, null));
    return new SearchStage.Matches(
        spec, TopKMerge.mergeWithRepeats(spec, left, plan.cost(), found));
  }

  private StoredRows route(StoredSide stored, boolean isLeft) {
    JoinSide side = stored.side();
    int batchRows =
        (int)
            Math.max(
                1,
                Math.min(
                    BATCH_ROWS,
                    (double) context.cluster().blockBytes() / 4 / stored.size().rowBytes()));
    return Jobs.describing(
        stored.rows().context(),
        Progress.of("sending rows to their boxes"),
        () ->
            StoredRows.write(
                stored.rows().scan(context.cluster()),
                side.columns(),
                boxes.regions(),
                0,
                (partition, rows, output) ->
                    Iterators.flatten(
                        Iterators.grouped(Iterators.each(rows, UnsafeRow::copy), batchRows),
                        batch -> copies(batch, side, isLeft, output))));
  }

  private Iterator<Entry> copies(
      List<UnsafeRow> rows, JoinSide side, boolean isLeft, MapOutput output) {
    List<double[]> points = points(side, rows);
    Map<Long, Double> radii =
        isLeft && context.ranking().ranks() ? radiiFromSample(rows) : Map.of();
    double threshold = isLeft ? radius(context.search().goal().worstScore()) : 0;
    return Iterators.flatten(
        IntStream.range(0, rows.size()).iterator(),
        at -> {
          long id = JoinSide.id(rows.get(at));
          int[] chosen =
              boxesOf(
                  points.get(at),
                  Math.min(threshold, radii.getOrDefault(id, Double.POSITIVE_INFINITY)));
          output.addToChecksum(Hashing.mix(id) + Arrays.hashCode(chosen));
          return Arrays.stream(chosen).mapToObj(box -> new Entry(box, rows.get(at))).iterator();
        });
  }

  /** For each of these left rows that has k matches in the sample, the distance of the last. */
  private Map<Long, Double> radiiFromSample(List<UnsafeRow> rows) {
    SearchSpec spec = new SearchSpec(context, sample.value().length, false, false, false, false);
    int k = context.ranking().k();
    Map<Long, Double> radii = new HashMap<>();
    new SearchTask(spec)
        .search(rows.iterator(), () -> Arrays.asList(sample.value()).iterator())
        .forEachRemaining(
            list -> {
              if (list.matches().size() >= k) {
                radii.merge(list.leftId(), radius(list.matches().get(k - 1).score()), Math::min);
              }
            });
    return radii;
  }

  /** The farthest that two points with at least this score can be apart. */
  private double radius(double score) {
    Bound bound = context.search().score().metric().bound().orElseThrow();
    double closeness = bound.closeness().applyAsDouble(score);
    double square =
        bound.geometry() == Bound.Geometry.DISTANCE
            ? -2 * closeness
            : 2 * (1 - closeness + COSINE_MARGIN);
    return Double.isFinite(score)
        ? Math.sqrt(Math.max(0, square)) * (1 + RELATIVE_MARGIN) + SMALLEST
        : Double.POSITIVE_INFINITY;
  }

  /** A row without a point may have any score, or an error to raise, so it goes to every box. */
  private int[] boxesOf(double[] point, double radius) {
    if (point == null) {
      return IntStream.range(0, boxes.regions()).toArray();
    }
    return point.length == 0 ? new int[] {0} : boxes.within(point, radius);
  }

  /** Empty for a row that has no score with any other, and null for one that has no point. */
  private List<double[]> points(JoinSide side, List<UnsafeRow> rows) {
    EmbeddingBlock block = context.newBlock(side).fill(rows.iterator()).rows().embeddings();
    boolean isAngle =
        context.search().score().metric().bound().orElseThrow().geometry() == Bound.Geometry.ANGLE;
    List<double[]> points = new ArrayList<>();
    for (int row = 0; row < block.count(); row++) {
      boolean isUsual = block.isComplete(row) && block.size(row) == size;
      points.add(
          block.isNull(row) ? new double[0] : isUsual ? point(block.elements(row), isAngle) : null);
    }
    return points;
  }

  private double[] point(FlatVector elements, boolean isAngle) {
    double[] point = new double[size];
    double square = 0;
    for (int at = 0; at < size; at++) {
      point[at] = elements.doubleAt(at);
      square += point[at] * point[at];
    }
    double norm = Math.sqrt(square);
    if (isAngle) {
      Arrays.setAll(point, at -> point[at] / norm);
    }
    // Spark's own cosine multiplies two squared norms in FLOAT.
    return (isAngle ? square > SMALLEST && square < LARGEST : norm < LARGEST) ? point : null;
  }
}
