package io.arraylane.search;

import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;

import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs searches as a join does, and collects their matches. */
final class SearchDriver {
  record Found(int left, int right, Double score, long position) {}

  final SearchStats stats = new SearchStats();
  boolean isEager;
  boolean takesEarly;
  Function<Integer, Object> distinctBy;

  /** Rows meet only if their numbers are equal modulo this. */
  int keys = 1;

  private final List<Found> found = new ArrayList<>();
  private final Measure measure;
  private final Goal goal;
  private final PairCondition<Integer> condition;
  private final Primitive precision;

  SearchDriver(Measure measure, Goal goal, PairCondition<Integer> condition, Primitive precision) {
    this.measure = measure;
    this.goal = goal;
    this.condition = condition;
    this.precision = precision;
  }

  static SearchDriver of(Metric metric, Goal goal, PairCondition<Integer> condition) {
    return new SearchDriver(
        measure(metric, Primitive.FLOAT, Kernels.FASTEST), goal, condition, Primitive.FLOAT);
  }

  static SearchDriver nearest(Metric metric, int k) {
    return of(
        metric,
        Goal.best(Ranking.best(k, metric.isSimilarity()), Formula.SCORE),
        PairCondition.always(true));
  }

  List<Found> between(List<double[]> lefts, List<double[]> rights, int blockRows) {
    TopK<Integer> own = topK(lefts, 0, lefts.size());
    BlockSearch<Integer> search = new BlockSearch<>(measure, goal, condition, own, stats, isEager);
    for (int first = 0; first < rights.size(); first += blockRows) {
      SearchRows<Integer> block = rows(precision, rights, first, first + blockRows);
      search.load(block, groups(own.rows(), block).iterator());
      run(search, own);
    }
    take(own);
    return found;
  }

  /** A symmetric search of each block with itself and with each later one. */
  List<Found> among(List<double[]> all, int blockCount) {
    List<TopK<Integer>> blocks =
        IntStream.range(0, blockCount)
            .mapToObj(
                b -> topK(all, all.size() * b / blockCount, all.size() * (b + 1) / blockCount))
            .toList();
    for (int b = 0; b < blockCount; b++) {
      TopK<Integer> own = blocks.get(b);
      BlockSearch<Integer> search =
          new BlockSearch<>(measure, goal, condition, own, stats, isEager);
      for (TopK<Integer> other : blocks.subList(b, blockCount)) {
        search.loadSymmetric(other, groups(own.rows(), other.rows()).iterator());
        run(search, own);
      }
    }
    blocks.forEach(this::take);
    return found;
  }

  private List<PairGroup> groups(SearchRows<Integer> lefts, SearchRows<Integer> rights) {
    return IntStream.range(0, keys)
        .mapToObj(key -> new PairGroup(withKey(lefts, key), withKey(rights, key)))
        .toList();
  }

  /** Backwards, since no result may depend on the order of the rows. */
  private int[] withKey(SearchRows<Integer> rows, int key) {
    return IntStream.range(0, rows.count())
        .map(row -> rows.count() - 1 - row)
        .filter(row -> rows.payload(row) % keys == key)
        .toArray();
  }

  private TopK<Integer> topK(List<double[]> all, int from, int to) {
    return new TopK<>(rows(precision, all, from, to), goal.ranking(), true, distinctBy);
  }

  private void run(BlockSearch<Integer> search, TopK<Integer> own) {
    while (search.step()) {
      if (takesEarly) {
        take(own);
      }
    }
  }

  private void take(TopK<Integer> own) {
    own.take()
        .forEachRemaining(
            match -> {
              int left = own.rows().payload(match.row());
              found.add(
                  new Found(
                      left,
                      match.other(),
                      match.score(),
                      goal.ranking()
                          .position(condition.value(left, match.other(), match.score()))));
            });
  }
}
