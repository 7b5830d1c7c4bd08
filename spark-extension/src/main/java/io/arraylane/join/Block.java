package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Hashing;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** What one task takes of a stored side: of the buckets {@code [from, to)}, one slice. */
record Block(int from, int to, int slice, int slices) implements Serializable {
  Block(int from, int to) {
    this(from, to, 0, 1);
  }

  /** So many blocks, each of about as many buckets. */
  static List<Block> evenly(int buckets, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> new Block((int) ((long) i * buckets / count), (int) ((i + 1L) * buckets / count)))
        .toList();
  }

  /** The block's rows, where each starts with the number that decides its slice. */
  Iterator<UnsafeRow> open(Shelf shelf) {
    Iterator<UnsafeRow> rows = shelf.open(from, to);
    return slices == 1
        ? rows
        : Iterators.filter(rows, row -> Hashing.part(row.getLong(0), slices) == slice);
  }
}
