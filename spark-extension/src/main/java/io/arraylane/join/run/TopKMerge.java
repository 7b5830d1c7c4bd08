package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.JoinCost;
import io.arraylane.join.plan.SideSize;
import io.arraylane.search.Hashing;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Brings together the lists that several tasks found for a left row, and keeps the best matches. A
 * merge task sorts its lists by left row with Spark's sorter, so it holds one row's matches at a
 * time.
 */
public final class TopKMerge implements Iterator<MatchList> {
  // Held matches are cut back to the best k when there are so many more.
  private static final int SPARE_MATCHES = 128;

  /** The search of one task, which may add its input to the output's checksum. */
  public interface Search<T> extends Serializable {
    Iterator<MatchList> run(Iterator<T> input, MapOutput output);
  }

  private final Ranking ranking;
  private final Iterator<MatchList> sorted;
  private MatchList next;

  // Of the left row in hand.
  private UnsafeRow left;
  private boolean isMatched;
  private boolean canMatch;
  // Null unless there is no ranking and a pair may have been found twice.
  private Set<Long> seen;

  private TopKMerge(Ranking ranking, Iterator<MatchList> sorted, boolean hasRepeats) {
    this.ranking = ranking;
    this.sorted = sorted;
    next = sorted.hasNext() ? sorted.next() : null;
    seen = hasRepeats && !ranking.isLimited() ? new HashSet<>() : null;
  }

  /** Runs the search, for lists that come from stored rows and so are the same on a retry. */
  static RDD<MatchList> merge(
      SearchSpec spec, StoredSide left, JoinCost cost, RDD<MatchList> found) {
    return merge(spec, left, cost, found, (lists, output) -> lists, false);
  }

  /** The same, where several tasks may have found one pair. */
  public static RDD<MatchList> mergeWithRepeats(
      SearchSpec spec, StoredSide left, JoinCost cost, RDD<MatchList> found) {
    return merge(spec, left, cost, found, (lists, output) -> lists, true);
  }

  static <T> RDD<MatchList> merge(
      SearchSpec spec, StoredSide left, JoinCost cost, RDD<T> input, Search<T> search) {
    return merge(spec, left, cost, input, search, false);
  }

  private static <T> RDD<MatchList> merge(
      SearchSpec spec,
      StoredSide left,
      JoinCost cost,
      RDD<T> input,
      Search<T> search,
      boolean hasRepeats) {
    Cluster cluster = spec.context().cluster();
    SideSize size = left.size();
    int buckets =
        Math.min(
            Cluster.MAX_BUCKETS,
            cluster.tasksFor(cost.shuffleWrite() + (double) size.rows() * size.payloadBytes()));
    List<StoredRows> stored = new ArrayList<>();
    stored.add(
        Jobs.describing(
            input.context(),
            Progress.of("searching", cost.pairs()),
            () ->
                StoredRows.write(
                    input,
                    MatchListCodec.COLUMNS,
                    buckets,
                    0,
                    (partition, items, output) -> {
                      MatchListCodec codec = new MatchListCodec(spec);
                      return Iterators.each(
                          search.run(items, output),
                          list ->
                              new Entry(Hashing.part(list.leftId(), buckets), codec.write(list)));
                    })));
    if (!spec.carriesLeft()) {
      stored.add(storePayloads(spec, left, buckets));
    }
    boolean hasPer = !spec.expressions().right().per().isEmpty();
    return SortedShuffle.read(
        stored,
        MatchListCodec.COLUMNS,
        hasPer ? MatchListCodec::compareByPer : null,
        cluster,
        MatchList.class,
        rows ->
            Iterators.filter(
                new TopKMerge(
                    spec.ranking(),
                    Iterators.each(rows, new MatchListCodec(spec)::read),
                    hasRepeats),
                Objects::nonNull));
  }

  /** Wide left payloads go to the merge once, and not with every list. */
  private static StoredRows storePayloads(SearchSpec spec, StoredSide left, int buckets) {
    JoinSide side = left.side();
    return StoredRows.write(
        left.rows().scan(spec.context().cluster()),
        MatchListCodec.COLUMNS,
        buckets,
        0,
        (partition, rows, output) -> {
          MatchListCodec codec = new MatchListCodec(spec);
          return Iterators.each(
              rows,
              row ->
                  new Entry(
                      Hashing.part(JoinSide.id(row), buckets),
                      codec.writePayload(JoinSide.id(row), side.payload(row))));
        });
  }

  @Override
  public boolean hasNext() {
    return next != null;
  }

  /**
   * The best of the next lists of one left row and value of {@code per}, or null if that is nothing
   * to report.
   */
  @Override
  public MatchList next() {
    MatchList first = next;
    List<MatchList.Match> matches = new ArrayList<>();
    do {
      left = left == null ? next.left() : left;
      canMatch |= next.canMatch();
      matches.addAll(next.matches());
      next = sorted.hasNext() ? sorted.next() : null;
      if (matches.size() > 2 * ranking.k() + SPARE_MATCHES && ranking.isLimited()) {
        matches = best(matches);
      }
      // Only ties or a threshold exceed this limit. The row then gets several lists, and the
      // operator above ranks any ties again.
    } while (isOf(first.leftId())
        && Objects.equals(next.per(), first.per())
        && matches.size() <= 2 * ranking.k() + SPARE_MATCHES);
    matches = best(matches);
    isMatched |= !matches.isEmpty();
    boolean isLast = !isOf(first.leftId());
    MatchList merged =
        !matches.isEmpty() || (isLast && !isMatched)
            ? new MatchList(first.leftId(), left, first.per(), canMatch, matches)
            : null;
    if (isLast) {
      left = null;
      isMatched = false;
      canMatch = false;
      // A cleared set would keep the large table of a row with very many matches.
      seen = seen == null || seen.isEmpty() ? seen : new HashSet<>();
    }
    return merged;
  }

  private boolean isOf(long leftId) {
    return next != null && next.leftId() == leftId;
  }

  private List<MatchList.Match> best(List<MatchList.Match> matches) {
    if (!ranking.isLimited()) {
      matches.removeIf(match -> seen != null && !seen.add(match.rightId()));
      return matches;
    }
    Collections.sort(matches);
    List<MatchList.Match> kept = new ArrayList<>();
    Set<UnsafeRow> values = new HashSet<>();
    int places = 0;
    MatchList.Match last = null;
    for (MatchList.Match match : matches) {
      boolean isTie = last != null && last.position() == match.position();
      if (places >= ranking.k() && !(isTie && ranking.keepsTies())) {
        break;
      } else if ((isTie && last.rightId() == match.rightId())
          || (match.distinctValue() != null && !values.add(match.distinctValue()))) {
        continue;
      }
      places += isTie && ranking.ties() == Ranking.Ties.DENSE ? 0 : 1;
      kept.add(match);
      last = match;
    }
    return kept;
  }
}
