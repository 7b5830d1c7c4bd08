package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Hashing;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;

/** Sends the winning pairs to where their right payloads are, and attaches those. */
final class Attach {
  private interface Source extends Serializable {
    Iterator<PayloadChunk.Entry> open(Block block);
  }

  private Attach() {}

  static RDD<Pair> fromSide(
      JoinWork work, RDD<Pair> winners, StoredSide rights, List<Block> blocks) {
    return attach(
        work,
        winners,
        rights.shelf(),
        blocks,
        block -> PayloadChunk.entries(block.open(rights.shelf()), rights.side()));
  }

  /** From the payloads that the search sent ahead. */
  static RDD<Pair> sentAhead(JoinWork work, RDD<Pair> winners, Shelf sent) {
    return attach(
        work,
        winners,
        sent,
        Block.evenly(sent.buckets(), sent.buckets()),
        block ->
            Iterators.each(
                Pair.read(block.open(sent), work.layout()),
                pair -> new PayloadChunk.Entry(pair.rightNumber(), pair.right())));
  }

  private static RDD<Pair> attach(
      JoinWork work, RDD<Pair> winners, Shelf shelf, List<Block> blocks, Source payloads) {
    int buckets = shelf.buckets();
    Shelf waiting =
        Pair.shelve(
            winners,
            buckets,
            (left, right) ->
                right == Pair.NONE
                    ? Hashing.part(left, buckets)
                    : Numbering.bucket(right, buckets));
    return Shelf.tasks(
        blocks.size(),
        List.of(waiting, shelf),
        Pair.class,
        task -> {
          Block block = blocks.get(task);
          Supplier<Iterator<Pair>> pairs = () -> Pair.read(block.open(waiting), work.layout());
          Iterator<Pair> matched =
              Iterators.flatten(
                  PayloadChunk.of(payloads.open(block), work.budget(), 0),
                  chunk -> attach(pairs.get(), chunk));
          return work.search().outer()
              ? Iterators.concat(
                  matched,
                  () -> Iterators.filter(pairs.get(), pair -> pair.rightNumber() == Pair.NONE))
              : matched;
        });
  }

  private static Iterator<Pair> attach(Iterator<Pair> pairs, PayloadChunk chunk) {
    return Iterators.each(
        Iterators.filter(pairs, pair -> chunk.index.find(pair.rightNumber()) >= 0),
        pair -> pair.withRight(chunk.payloads.get(chunk.index.find(pair.rightNumber()))));
  }
}
