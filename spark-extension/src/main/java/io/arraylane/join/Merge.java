package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Cutoffs;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;

/**
 * Chooses each left row's best among the pairs that several tasks found, and attaches its payload.
 * It reads the pairs twice, for the cutoffs and then for the winners, and so holds none.
 */
final class Merge {
  private Merge() {}

  /** The shelves of pairs have the buckets of the left side, and perhaps more after those. */
  static RDD<Pair> of(JoinWork work, StoredSide lefts, List<Block> blocks, List<Shelf> found) {
    List<Shelf> shelves = new ArrayList<>(found);
    shelves.add(lefts.shelf());
    return Shelf.tasks(
        blocks.size(),
        shelves,
        Pair.class,
        task -> {
          Block block = blocks.get(task);
          Iterator<PayloadChunk.Entry> rows =
              PayloadChunk.entries(block.open(lefts.shelf()), lefts.side());
          return Partitions.flatten(
              PayloadChunk.of(rows, work.budget(), work.bytesOfMatches()),
              chunk -> best(work, chunk, () -> read(work, block, found)));
        });
  }

  /** The pairs of one block's left rows. */
  static Iterator<Pair> read(JoinWork work, Block block, List<Shelf> found) {
    return Pair.read(Partitions.flatten(found.iterator(), block::open), work.layout());
  }

  private static Iterator<Pair> best(
      JoinWork work, PayloadChunk chunk, Supplier<Iterator<Pair>> pairs) {
    Cutoffs cutoffs = new Cutoffs(work.ranking(), chunk.numbers.size());
    if (work.ranking().isLimited()) {
      pairs
          .get()
          .forEachRemaining(
              pair -> {
                int row = chunk.index.find(pair.leftNumber());
                if (row >= 0) {
                  cutoffs.admit(row, pair.position(), pair.rightNumber());
                }
              });
    }
    BitSet matched = new BitSet();
    Iterator<Pair> winners =
        Partitions.each(
            pairs.get(),
            pair -> {
              int row = chunk.index.find(pair.leftNumber());
              if (row < 0 || !cutoffs.holds(row, pair.position(), pair.rightNumber())) {
                return null;
              }
              matched.set(row);
              return pair.withLeft(chunk.payloads.get(row));
            });
    return Partitions.concat(
        Partitions.filter(winners, Objects::nonNull),
        () ->
            IntStream.range(0, work.search().outer() ? chunk.numbers.size() : 0)
                .filter(row -> !matched.get(row))
                .mapToObj(row -> Pair.unmatched(chunk.numbers.get(row), chunk.payloads.get(row)))
                .iterator());
  }
}
