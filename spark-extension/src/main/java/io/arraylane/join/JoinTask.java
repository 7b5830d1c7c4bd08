package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.search.BlockSearch;
import io.arraylane.search.Measure;
import io.arraylane.search.PairCondition;
import io.arraylane.search.Ranking;
import io.arraylane.search.SearchRows;
import io.arraylane.search.SearchStats;
import io.arraylane.search.TopK;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The search of one chunk of left rows, as right rows visit it. It gives the pairs found. */
final class JoinTask implements Iterator<Pair> {
  // Pairs that need no ranking go out in runs of about this many.
  private static final int RUN = 512;

  private final JoinWork work;
  private final TopK<Payload> lefts;
  private final Iterator<Visit> visits;
  private final SearchStats tally = new SearchStats();
  private final BlockSearch<Payload> search;
  private final long mostHeld;
  private final BitSet matched = new BitSet();

  // Null between visits.
  private Visit visit;
  private boolean isFinished;
  private long unweighedBytes;
  private Iterator<Pair> ready = Collections.emptyIterator();

  private JoinTask(
      JoinWork work, PairCondition<Payload> referee, Seekers seekers, Iterator<Visit> visits) {
    this.work = work;
    this.visits = visits;
    lefts = seekers.found();
    Measure measure = work.search().score().measure(work.kernels());
    search =
        new BlockSearch<>(
            measure,
            work.search().goal(),
            Optional.ofNullable(work.basis()),
            referee,
            lefts,
            tally);
    // Only ties can make a ranked shortlist outgrow what was set aside for it.
    Ranking ranking = work.ranking();
    mostHeld =
        !ranking.isLimited()
            ? RUN
            : ranking.keepsTies()
                ? (work.budget() + 2L * lefts.rows().count() * work.bytesOfMatches())
                    / TopK.BYTES_PER_PAIR
                : Long.MAX_VALUE;
  }

  /** Searches each chunk in turn. */
  static Iterator<Pair> search(
      JoinWork work, Iterator<Seekers> chunks, Function<Seekers, Iterator<Visit>> itinerary) {
    PairCondition<Payload> referee = work.layout().referee();
    return Iterators.flatten(
        chunks, chunk -> new JoinTask(work, referee, chunk, itinerary.apply(chunk)));
  }

  @Override
  public boolean hasNext() {
    while (!ready.hasNext()) {
      if (isFinished) {
        return false;
      }
      ready = advance();
    }
    return true;
  }

  @Override
  public Pair next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.next();
  }

  private Iterator<Pair> advance() {
    if (visit == null) {
      if (!visits.hasNext()) {
        return finish();
      }
      start(visits.next());
    }
    TopK<Payload> mirror = visit.mirror();
    do {
      Partitions.checkCancelled();
      if (lefts.size() > mostHeld) {
        return take(lefts);
      } else if (mirror != null && mirror.size() > mostHeld) {
        return take(mirror);
      }
    } while (search.step());
    unweighedBytes += visit.rights().payloadBytes();
    visit = null;
    if (mirror != null && !mirror.equals(lefts)) {
      return take(mirror);
    }
    return holdsTooManyPayloads() ? take(lefts) : Collections.emptyIterator();
  }

  private void start(Visit next) {
    visit = next;
    if (visit.mirror() == null) {
      search.load(visit.rights().rows, visit.meetings());
    } else {
      search.loadSymmetric(visit.mirror(), visit.meetings());
    }
  }

  /** A shortlist keeps wide right rows in memory long after their window has passed. */
  private boolean holdsTooManyPayloads() {
    if (!work.ranking().isLimited()) {
      return true;
    } else if (work.carriage() != Carriage.SENT_AHEAD || unweighedBytes < work.budget() / 2) {
      return false;
    }
    unweighedBytes = 0;
    Set<Payload> held = new HashSet<>();
    lefts.matches().forEachRemaining(match -> held.add(match.other()));
    return held.stream().mapToLong(payload -> payload.row.getSizeInBytes()).sum()
        > work.budget() / 2;
  }

  private Iterator<Pair> finish() {
    isFinished = true;
    work.metrics().add(tally);
    SearchRows<Payload> rows = lefts.rows();
    return Iterators.concat(
        take(lefts),
        () ->
            IntStream.range(0, work.search().outer() && !work.isMerged() ? rows.count() : 0)
                .filter(row -> !matched.get(row))
                .mapToObj(row -> Pair.unmatched(rows.id(row), rows.payload(row).row))
                .iterator());
  }

  private Iterator<Pair> take(TopK<Payload> found) {
    if (work.carriage() != Carriage.SENT_AHEAD) {
      return Iterators.each(found.take(), match -> pair(found.rows(), match));
    }
    Iterator<TopK.Match<Payload>> unsent =
        Iterators.filter(found.matches(), match -> !match.other().isSent);
    return Iterators.concat(
        Iterators.each(
            unsent,
            match -> {
              match.other().isSent = true;
              return Pair.ofPayload(match.otherId(), match.other().row);
            }),
        () -> Iterators.each(found.take(), match -> pair(found.rows(), match)));
  }

  private Pair pair(SearchRows<Payload> rows, TopK.Match<Payload> match) {
    // Rows that visit as a mirror are always merged, or in no outer join.
    matched.set(match.row());
    return new Pair(
        rows.id(match.row()),
        work.isMerged() ? null : rows.payload(match.row()).row,
        match.otherId(),
        work.carriage() == Carriage.WITH_PAIR ? match.other().row : null,
        match.score(),
        match.position());
  }
}
