package io.arraylane.join.cell;

import io.arraylane.function.metric.Bound;
import io.arraylane.index.Space;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinSide;
import io.arraylane.join.run.StoredSide;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.EmbeddingBlock;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * A few left rows with their true matches, under the join's own keys and conditions. They show how
 * large a radius the recall needs. On the driver.
 */
final class Sample {
  // If more rows than this are selective, they are the usual case, and the radius is set for them.
  private static final double MAX_SELECTIVE_SHARE = 0.25;
  // From fewer rows with a match, the distance that a threshold allows cannot be told.
  private static final int MIN_ROWS_WITH_MATCHES = 30;

  /**
   * One sampled row, and the points that it should find.
   *
   * @param key null in a join without keys
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Query(
      UnsafeRow key, float[] point, List<float[]> targets, double weight, long worstPosition) {}

  private final JoinContext context;
  private final StoredSide right;
  private final StoredSide stored;
  private final List<UnsafeRow> rows;
  private final Bound bound;

  final Map<Long, ExactAnswer> answers;
  final List<Query> queries = new ArrayList<>();

  /** Null if no sampled embedding is usable. */
  final Space space;

  SelectiveRows selective;

  /** The share of the left rows that will be searched a second time. */
  double shareSearchedAgain;

  /** Under a threshold, the distance between the points of a pair that just passes. Otherwise 0. */
  float thresholdDistance;

  Sample(JoinContext context, StoredSide left, StoredSide right, int size) {
    this.context = context;
    this.right = right;
    bound = context.search().score().metric().bound().orElseThrow();
    stored = left.subset(left.sample(size, context.cluster()));
    rows = stored.collect(stored.rows().scan(List.of(stored.rows().all())));
    answers =
        ExactAnswer.search(context.forIdsOnly(), stored, right, "searching exactly for a sample");
    selective = SelectiveRows.none(context.expressions());
    EmbeddingBlock block = context.newBlock(left.side()).fill(rows.iterator()).rows().embeddings();
    // Rows with a large inner product point the same way, so only a distance needs more than
    // directions.
    boolean isDistance = bound.geometry() == Bound.Geometry.DISTANCE;
    space =
        Space.fit(
                IntStream.range(0, block.count())
                    .filter(block::isComplete)
                    .mapToObj(block::elements)
                    .toList(),
                isDistance,
                !isDistance)
            .orElse(null);
    if (space != null && context.ranking().ranks()) {
      addNearestQueries();
    } else if (space != null) {
      addThresholdQueries();
    }
  }

  /** Each row should find its true matches. A row that will be searched again is left out. */
  private void addNearestQueries() {
    JoinSide side = stored.side();
    SelectiveRows candidates = SelectiveRows.sampling(context, right);
    if ((double) rows.stream().map(side::payload).filter(candidates.test()).count()
        <= MAX_SELECTIVE_SHARE * rows.size()) {
      selective = candidates;
    }
    Predicate<UnsafeRow> isSelective = selective.test();
    Map<Long, Target> targets = targets(answers);
    Points points = new Points(space, side, context.kernels());
    for (UnsafeRow row : rows) {
      ExactAnswer answer = answers.get(JoinSide.id(row));
      float[] point = points.of(row);
      if (point != null
          && (answer.count() < context.ranking().k() || isSelective.test(side.payload(row)))) {
        shareSearchedAgain += 1.0 / rows.size();
      } else if (point != null) {
        List<float[]> found =
            answer.someMatches().stream().map(id -> targets.get(id).point()).toList();
        queries.add(new Query(keyOf(row), point, found, 1, answer.worstPosition()));
      }
    }
  }

  /**
   * The sample's true pairs may be too few to judge by, as when duplicates are rare, or much nearer
   * than those of a few unsampled rows that own most pairs. So each row should find points that lie
   * just at the threshold, in the directions of its nearest right rows.
   */
  private void addThresholdQueries() {
    double closeness = thresholdCloseness();
    if (Double.isNaN(closeness)) {
      return;
    }
    Map<Long, ExactAnswer> nearest =
        ExactAnswer.search(
            context.forNearest(CellPlanner.MATCHES_PER_SAMPLE),
            stored,
            right,
            "finding the nearest rows of a sample");
    Map<Long, Target> targets = targets(nearest);
    Points points = new Points(space, stored.side(), context.kernels());
    List<Double> distances = new ArrayList<>();
    for (UnsafeRow row : rows) {
      float[] point = points.of(row);
      List<float[]> moved = new ArrayList<>();
      for (long id :
          point == null ? List.<Long>of() : nearest.get(JoinSide.id(row)).someMatches()) {
        Target target = targets.get(id);
        double distance = distanceAt(closeness, points.norm(row) * target.norm());
        towards(point, target.point(), distance).ifPresent(moved::add);
        distances.add(distance);
      }
      // Rows with matches lie where the data is dense, as most pairs do.
      double weight = answers.get(JoinSide.id(row)).count() > 0 ? 2 : 1;
      if (!moved.isEmpty()) {
        queries.add(new Query(keyOf(row), point, moved, weight, 0));
      }
    }
    thresholdDistance =
        distances.stream().sorted().skip(distances.size() / 2).findFirst().orElse(0.0).floatValue();
  }

  /**
   * Of a pair that just passes. Where that depends on columns, the true matches show it. NaN if
   * unknown.
   */
  private double thresholdCloseness() {
    double score = context.search().goal().worstScore();
    if (Double.isFinite(score)) {
      return bound.closeness().applyAsDouble(score);
    }
    double[] seen =
        answers.values().stream()
            .mapToDouble(ExactAnswer::farthest)
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    return seen.length < MIN_ROWS_WITH_MATCHES ? Double.NaN : seen[seen.length / 20];
  }

  /**
   * The distance between the points of two embeddings that are so close, and whose norms have this
   * product.
   */
  private double distanceAt(double closeness, double norms) {
    double square =
        switch (bound.geometry()) {
          case DISTANCE -> -2 * closeness * space.scale() * space.scale();
          case ANGLE -> 2 - 2 * closeness;
          case PRODUCT -> 2 - 2 * closeness / norms;
        };
    return Math.sqrt(Math.max(0, square));
  }

  /** The point at this distance on the line to the other. Nothing if there is no such line. */
  private Optional<float[]> towards(float[] from, float[] to, double distance) {
    int size = space.size();
    double gap =
        to == null
            ? 0
            : Math.sqrt(context.kernels().reductions().squaredDistance(from, 0, to, 0, size));
    float[] moved = from.clone();
    for (int at = 0; at < size && gap > 0; at++) {
      moved[at] += (float) ((to[at] - from[at]) * distance / gap);
    }
    return gap > 0 ? Optional.of(moved) : Optional.empty();
  }

  private UnsafeRow keyOf(UnsafeRow row) {
    UnsafeRow key = stored.side().key(row);
    return key == null ? null : key.copy();
  }

  /** A right row. Its point is null if it has none. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Target(long id, float[] point, double norm) implements Serializable {}

  private Map<Long, Target> targets(Map<Long, ExactAnswer> found) {
    long[] ids =
        found.values().stream()
            .flatMap(answer -> answer.someMatches().stream())
            .mapToLong(id -> id)
            .sorted()
            .toArray();
    JoinSide side = right.side();
    Space pointSpace = space;
    Kernels kernels = context.kernels();
    RDD<Target> targets =
        Partitions.map(
            right.rows().scan(context.cluster()),
            Target.class,
            (partition, input) -> {
              Points points = new Points(pointSpace, side, kernels);
              return Iterators.each(
                  Iterators.filter(input, row -> Arrays.binarySearch(ids, JoinSide.id(row)) >= 0),
                  row -> new Target(JoinSide.id(row), points.of(row), points.norm(row)));
            });
    return Partitions.collect(targets).stream()
        .collect(Collectors.toMap(Target::id, target -> target));
  }
}
