package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Cutoffs;
import java.io.Serializable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Chooses each left row's best among the pairs that several tasks found, and attaches its payload.
 * It reads the pairs twice, for the cutoffs and then for the winners, and so holds none.
 */
record Merge(JoinWork work, StoredSide lefts, List<Block> blocks, List<Shelf> found)
    implements Serializable {
  static Merge of(JoinWork work, StoredSide lefts, List<Block> blocks, RDD<Pair> found) {
    return new Merge(work, lefts, blocks, List.of(shelve(found, lefts)));
  }

  /** A shelf of pairs starts with the buckets of the left side. */
  static Shelf shelve(RDD<Pair> pairs, StoredSide lefts) {
    int buckets = lefts.buckets();
    return Pair.shelve(pairs, buckets, (left, right) -> Numbering.bucket(left, buckets));
  }

  RDD<Pair> winners() {
    return winners(false);
  }

  /** Of the rows that have k pairs. */
  RDD<Pair> winnersOfFullRows() {
    return winners(true);
  }

  private RDD<Pair> winners(boolean ofFullRows) {
    return Shelf.tasks(
        blocks.size(),
        shelves(),
        Pair.class,
        task -> {
          Block block = blocks.get(task);
          Iterator<PayloadChunk.Entry> rows =
              PayloadChunk.entries(block.open(lefts.shelf()), lefts.side());
          return Iterators.flatten(
              PayloadChunk.of(rows, work.budget(), work.bytesOfMatches()),
              chunk -> best(chunk, () -> read(work, block, found), ofFullRows));
        });
  }

  /** The stored rows that have fewer than k pairs. */
  RDD<UnsafeRow> rowsWithTooFew() {
    return Shelf.tasks(
        blocks.size(),
        shelves(),
        UnsafeRow.class,
        task -> {
          Map<Long, Integer> counts = new HashMap<>();
          read(work, blocks.get(task), found)
              .forEachRemaining(pair -> counts.merge(pair.leftNumber(), 1, Integer::sum));
          return Iterators.filter(
              blocks.get(task).open(lefts.shelf()),
              row -> counts.getOrDefault(row.getLong(JoinSide.NUMBER), 0) < work.ranking().k());
        });
  }

  private List<Shelf> shelves() {
    return Stream.concat(found.stream(), Stream.of(lefts.shelf())).toList();
  }

  /** The pairs of one block's left rows. */
  static Iterator<Pair> read(JoinWork work, Block block, List<Shelf> found) {
    return Pair.read(Iterators.flatten(found.iterator(), block::open), work.layout());
  }

  private Iterator<Pair> best(
      PayloadChunk chunk, Supplier<Iterator<Pair>> pairs, boolean ofFullRows) {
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
        Iterators.each(
            pairs.get(),
            pair -> {
              int row = chunk.index.find(pair.leftNumber());
              if (row < 0
                  || (ofFullRows && !cutoffs.isFull(row))
                  || !cutoffs.holds(row, pair.position(), pair.rightNumber())) {
                return null;
              }
              matched.set(row);
              return pair.withLeft(chunk.payloads.get(row));
            });
    return Iterators.concat(
        Iterators.filter(winners, Objects::nonNull),
        () ->
            IntStream.range(0, work.search().outer() && !ofFullRows ? chunk.numbers.size() : 0)
                .filter(row -> !matched.get(row))
                .mapToObj(row -> Pair.unmatched(chunk.numbers.get(row), chunk.payloads.get(row)))
                .iterator());
  }
}
