package io.arraylane.join.cell;

import io.arraylane.function.metric.Metric;
import io.arraylane.interop.Partitions;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.MatchList;
import io.arraylane.join.run.Progress;
import io.arraylane.join.run.SearchStage;
import io.arraylane.join.run.StoredSide;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Jobs;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;

/**
 * What the exact search finds for one left row.
 *
 * @param count how many matches it has
 * @param worstPosition where the last of them ranks
 * @param farthest the least closeness of any of them, as the metric's bound defines it
 * @param someMatches the ids of a few of them, drawn evenly
 */
record ExactAnswer(long id, long count, long worstPosition, double farthest, List<Long> someMatches)
    implements Serializable {
  /** Runs the search for a few left rows. Only these summaries reach the driver. */
  static Map<Long, ExactAnswer> search(
      JoinContext context, StoredSide left, StoredSide right, String phase) {
    JoinPlan.Exact plan = SearchStage.plan(context, left, right);
    Metric metric = context.search().score().metric();
    return Jobs.describing(
        left.rows().context(),
        Progress.of(phase, plan.cost().pairs()),
        () -> {
          RDD<ExactAnswer> answers =
              Partitions.map(
                  SearchStage.run(context, plan, left, right).lists(),
                  ExactAnswer.class,
                  (partition, lists) -> {
                    // All the lists of a left row are in one partition.
                    Map<Long, ExactAnswer> byRow = new HashMap<>();
                    lists.forEachRemaining(
                        list -> byRow.merge(list.leftId(), of(list, metric), ExactAnswer::plus));
                    return byRow.values().iterator();
                  });
          return Partitions.collect(answers).stream()
              .collect(Collectors.toMap(ExactAnswer::id, answer -> answer));
        });
  }

  private static ExactAnswer of(MatchList list, Metric metric) {
    DoubleUnaryOperator closeness = metric.bound().orElseThrow().closeness();
    List<MatchList.Match> matches = list.matches();
    return new ExactAnswer(
        list.leftId(),
        matches.size(),
        matches.stream().mapToLong(MatchList.Match::position).max().orElse(Long.MIN_VALUE),
        matches.stream()
            .mapToDouble(match -> closeness.applyAsDouble(match.score()))
            .min()
            .orElse(Double.POSITIVE_INFINITY),
        some(list.leftId(), matches.stream().map(MatchList.Match::rightId)));
  }

  private ExactAnswer plus(ExactAnswer more) {
    return new ExactAnswer(
        id,
        count + more.count,
        Math.max(worstPosition, more.worstPosition),
        Math.min(farthest, more.farthest),
        some(id, Stream.concat(someMatches.stream(), more.someMatches.stream())));
  }

  private static List<Long> some(long leftId, Stream<Long> rightIds) {
    return rightIds
        .sorted(Comparator.comparingLong(id -> Hashing.mix(Hashing.mix(leftId) + id)))
        .limit(CellPlanner.MATCHES_PER_SAMPLE)
        .toList();
  }

  /** How many of these matches are as good as the true ones. */
  long hits(MatchList found) {
    return found.matches().stream().filter(match -> match.position() <= worstPosition).count();
  }
}
