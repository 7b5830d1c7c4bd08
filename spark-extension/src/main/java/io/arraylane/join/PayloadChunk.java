package io.arraylane.join;

import io.arraylane.interop.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** The payloads of as many rows as fit in memory, by number. */
final class PayloadChunk {
  final List<Long> numbers = new ArrayList<>();
  final List<UnsafeRow> payloads = new ArrayList<>();
  final RowIndex index = new RowIndex();

  /** A row's number and its payload, which lasts until the next. */
  record Entry(long number, UnsafeRow payload) {}

  private PayloadChunk() {}

  static Iterator<Entry> entries(Iterator<UnsafeRow> stored, JoinSide side) {
    return Iterators.each(
        stored, row -> new Entry(row.getLong(JoinSide.NUMBER), side.payload(row)));
  }

  /** Each row is charged {@code extra} bytes more. */
  static Iterator<PayloadChunk> of(Iterator<Entry> entries, long budget, long extra) {
    return Iterators.whileAny(
        entries,
        () -> {
          PayloadChunk chunk = new PayloadChunk();
          for (long bytes = 0; bytes < budget && entries.hasNext(); ) {
            Entry entry = entries.next();
            chunk.numbers.add(entry.number());
            chunk.payloads.add(entry.payload().copy());
            chunk.index.add(entry.number());
            bytes += entry.payload().getSizeInBytes() + RowBlock.ROW_OVERHEAD + extra;
          }
          return chunk;
        });
  }
}
