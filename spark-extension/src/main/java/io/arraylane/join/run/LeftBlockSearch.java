package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.search.BlockSearch;
import io.arraylane.search.Measure;
import io.arraylane.search.PairCondition;
import io.arraylane.search.PairGroup;
import io.arraylane.search.Ranking;
import io.arraylane.search.SearchRows;
import io.arraylane.search.SearchStats;
import io.arraylane.search.TopK;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The search for one block of left rows, against blocks of right rows that come one after another.
 * It gives its matches as it goes wherever holding them would take too much memory.
 */
final class LeftBlockSearch {
  // Matches that need no ranking go out in runs of about this many.
  private static final int RUN = 4096;

  /**
   * A block of right rows.
   *
   * @param isSymmetric whether it is part of a self-join, in which its rows seek matches too
   */
  record RightBlock(RowBlock block, boolean isSymmetric) {}

  private final SearchSpec spec;
  private final RowBlock lefts;
  private final PairCondition<Payload> condition;
  private final Measure measure;
  private final SearchStats stats = new SearchStats();
  private final BitSet matched = new BitSet();
  private final long maxHeldMatches;

  // The best matches so far for each value of `per`, or for null without it.
  private final Map<UnsafeRow, TopK<Payload>> best = new HashMap<>();
  private TopK<Payload> current;
  private BlockSearch<Payload> search;
  private long payloadBytesSinceCheck;

  private LeftBlockSearch(SearchSpec spec, RowBlock lefts, PairCondition<Payload> condition) {
    this.spec = spec;
    this.lefts = lefts;
    this.condition = condition;
    measure = spec.context().search().score().measure(spec.context().kernels());
    // Only ties can make a top-k list outgrow what was set aside for it.
    Ranking ranking = spec.ranking();
    maxHeldMatches =
        !ranking.isLimited()
            ? RUN
            : ranking.keepsTies()
                ? (spec.blockBytes() + 2L * lefts.rows().count() * spec.topKBytesPerRow())
                    / TopK.BYTES_PER_PAIR
                : Long.MAX_VALUE;
  }

  /** The work is done as the result is read. */
  static Iterator<MatchList> run(
      SearchSpec spec,
      RowBlock lefts,
      PairCondition<Payload> condition,
      Iterator<RightBlock> rights) {
    LeftBlockSearch search = new LeftBlockSearch(spec, lefts, condition);
    return Iterators.concat(Iterators.flatten(rights, search::against), search::finish);
  }

  private Iterator<MatchList> against(RightBlock rights) {
    payloadBytesSinceCheck += rights.block().payloadBytes();
    return Iterators.concat(
        Iterators.flatten(
            lefts.groupsWith(rights.block()).entrySet().iterator(),
            groups -> against(rights, groups.getKey(), groups.getValue())),
        () -> {
          if (isDistinct() && !spec.carriesRight()) {
            rights.block().dropColumns();
          }
          return holdsTooManyPayloads() ? takeAll() : Collections.emptyIterator();
        });
  }

  private Iterator<MatchList> against(RightBlock rights, UnsafeRow per, List<PairGroup> groups) {
    TopK<Payload> own = select(per);
    Iterator<PairGroup> pairGroups = groups.iterator();
    // In a self-join, the top-k lists of the right rows. Null otherwise.
    TopK<Payload> theirs =
        !rights.isSymmetric() ? null : rights.block().equals(lefts) ? own : newTopK(rights.block());
    if (theirs == null) {
      search.load(rights.block().rows(), pairGroups);
    } else {
      search.loadSymmetric(theirs, pairGroups);
    }
    boolean isOtherBlock = theirs != null && !theirs.equals(own);

    return Iterators.concat(
        Iterators.flatten(
            Iterators.untilNull(() -> stepUntilFull(own, theirs)), full -> take(full, per)),
        () ->
            Iterators.concat(
                isOtherBlock ? take(theirs, null) : Collections.emptyIterator(),
                () ->
                    spec.ranking().isLimited() && best.containsKey(per)
                        ? Collections.emptyIterator()
                        : take(own, per)));
  }

  /**
   * Searches until one of the lists must be emptied, and returns it. Null when the right block is
   * done.
   */
  private TopK<Payload> stepUntilFull(TopK<Payload> own, TopK<Payload> theirs) {
    while (own.size() <= maxHeldMatches && (theirs == null || theirs.size() <= maxHeldMatches)) {
      Partitions.checkCancelled();
      if (!search.step()) {
        return null;
      }
    }
    return own.size() > maxHeldMatches ? own : theirs;
  }

  /**
   * Switches to the top-k lists for this value of {@code per}. If memory is short, they go to the
   * merge after this right block.
   */
  private TopK<Payload> select(UnsafeRow per) {
    TopK<Payload> lists = best.containsKey(per) ? best.get(per) : newTopK(lefts);
    if (best.size() * lefts.rows().count() * (spec.topKBytesPerRow() + Long.BYTES)
        <= spec.blockBytes() / 2) {
      best.put(per, lists);
    }
    if (!lists.equals(current)) {
      current = lists;
      search = new BlockSearch<>(measure, spec.context().search().goal(), condition, lists, stats);
    }
    return lists;
  }

  private boolean isDistinct() {
    return !spec.expressions().right().distinctBy().isEmpty();
  }

  private TopK<Payload> newTopK(RowBlock block) {
    return new TopK<>(
        block.rows(),
        spec.ranking(),
        spec.carriesRight() || isDistinct(),
        isDistinct() ? payload -> payload.distinctValue : null);
  }

  /** A top-k list keeps wide right payloads in memory long after their block has passed. */
  private boolean holdsTooManyPayloads() {
    if (!spec.isMerged()
        || !spec.carriesRight()
        || payloadBytesSinceCheck < spec.blockBytes() / 2) {
      return false;
    }
    payloadBytesSinceCheck = 0;
    Set<Payload> held = new HashSet<>();
    best.values()
        .forEach(lists -> lists.matches().forEachRemaining(match -> held.add(match.other())));
    return held.stream().mapToLong(payload -> payload.columns.getSizeInBytes()).sum()
        > spec.blockBytes() / 2;
  }

  private Iterator<MatchList> takeAll() {
    return Iterators.flatten(
        best.entrySet().iterator(), each -> take(each.getValue(), each.getKey()));
  }

  private Iterator<MatchList> finish() {
    spec.context().metrics().add(stats);
    return Iterators.concat(
        takeAll(),
        () ->
            IntStream.range(0, spec.listsEveryRow() ? lefts.rows().count() : 0)
                .filter(row -> !matched.get(row))
                .mapToObj(row -> list(lefts.rows(), row, null, canMatch(row), List.of()))
                .iterator());
  }

  private boolean canMatch(int row) {
    return !lefts.rows().embeddings().isNull(row)
        && (lefts.key(row) != null || !spec.expressions().left().isKeyed());
  }

  /** Empties the lists. The search goes on against the same cutoffs. */
  private Iterator<MatchList> take(TopK<Payload> lists, UnsafeRow per) {
    return Iterators.each(
        lists.takeByRow(),
        found -> {
          int row = found.get(0).row();
          if (lists.rows().equals(lefts.rows())) {
            matched.set(row);
          }
          List<MatchList.Match> matches = new ArrayList<>(found.size());
          for (TopK.Match<Payload> match : found) {
            Payload other = match.other();
            matches.add(
                new MatchList.Match(
                    match.otherId(),
                    match.score(),
                    match.position(),
                    other == null ? null : other.distinctValue,
                    spec.carriesRight() ? other.columns : null));
          }
          if (!spec.isMerged() && spec.ranking().ranks()) {
            Collections.sort(matches);
          }
          return list(lists.rows(), row, per, true, matches);
        });
  }

  private MatchList list(
      SearchRows<Payload> rows,
      int row,
      UnsafeRow per,
      boolean canMatch,
      List<MatchList.Match> matches) {
    return new MatchList(
        rows.id(row),
        spec.carriesLeft() ? rows.payload(row).columns : null,
        per,
        canMatch,
        matches);
  }
}
