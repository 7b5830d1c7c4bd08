package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Hashing;
import io.arraylane.search.PairGroup;
import io.arraylane.search.SearchRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;

/**
 * A self-join that scores each pair once. The blocks stand in a ring, and each meets itself and
 * those up to half way round, finding pairs for both. Where pairs are ranked, this goes in rounds
 * that each reach twice as far, and each starts from the cutoffs of those before. A round then
 * finds only about k better pairs for a row, however many blocks there are.
 */
record Ring(JoinWork work, StoredSide rows, List<Block> blocks) implements Serializable {
  RDD<Pair> pairs() {
    int farthest = blocks.size() / 2;
    if (!work.isMerged()) {
      return round(0, farthest, List.of());
    }
    boolean inRounds = work.ranking().ranks();

    List<Shelf> found = new ArrayList<>();
    for (int from = 0; from <= farthest; ) {
      int to = inRounds ? Math.min(farthest, Math.max(from, 2 * from - 1)) : farthest;
      found.add(Merge.shelve(round(from, to, List.copyOf(found)), rows));
      from = to + 1;
    }
    return new Merge(work, rows, blocks, List.copyOf(found)).winners();
  }

  /** Each block meets those that are {@code from} to {@code to} places further on. */
  private RDD<Pair> round(int from, int to, List<Shelf> earlier) {
    List<Shelf> shelves = new ArrayList<>(earlier);
    shelves.add(rows.shelf());
    // The first round has no cutoffs to start from, so axes would rule out few pairs.
    JoinWork ofRound =
        to == 0 && work.search().goal().allowsDeferring() ? work.withoutAxes() : work;
    return Shelf.tasks(
        blocks.size(),
        shelves,
        Pair.class,
        own ->
            JoinTask.search(
                ofRound,
                List.of(load(own, earlier)).iterator(),
                lefts ->
                    Iterators.each(
                        IntStream.rangeClosed(from, to).iterator(),
                        distance -> visit(lefts, own, distance, earlier))));
  }

  private Seekers load(int block, List<Shelf> earlier) {
    return work.whole(blocks.get(block).open(rows.shelf()))
        .knowing(Merge.read(work, blocks.get(block), earlier));
  }

  private Visit visit(Seekers lefts, int own, int distance, List<Shelf> earlier) {
    if (distance == 0) {
      return Visit.among(lefts);
    }
    int other = (own + distance) % blocks.size();
    Seekers rights = load(other, earlier);
    PairGroup all = PairGroup.ofAll(lefts.block().rows.count(), rights.block().rows.count());
    if (2 * distance == blocks.size()) {
      // Opposite blocks each reach the other, so their tasks share the rows of the first.
      all =
          own < other
              ? new PairGroup(half(lefts, 0), all.rights())
              : new PairGroup(all.lefts(), half(rights, 1));
    }
    return new Visit(rights.block(), List.of(all).iterator(), rights.found());
  }

  private static int[] half(Seekers block, int which) {
    SearchRows<Payload> rows = block.block().rows;
    return IntStream.range(0, rows.count())
        .filter(row -> Hashing.part(rows.id(row), 2) == which)
        .toArray();
  }
}
