package io.arraylane.join;

import io.arraylane.function.ElementReader;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Copies of consecutive rows of one side of a join: their vectors, and the rest. */
final class RowBlock {
  final EmbeddingBlock vectors;
  final List<UnsafeRow> payloads = new ArrayList<>();

  private final int vectorColumn;
  private final ElementReader reader;
  private final UnsafeProjection payload;

  RowBlock(JoinSide side, Primitive precision) {
    vectors = new EmbeddingBlock(precision);
    vectorColumn = side.vectorColumn();
    reader = side.vectorReader();
    payload = side.payload();
  }

  /** Replaces the block by the next rows, at least one. Each is charged {@code overhead} more. */
  void fill(Iterator<UnsafeRow> rows, int maxRows, long maxBytes, long overhead) {
    vectors.clear();
    payloads.clear();
    long bytes = 0;
    do {
      UnsafeRow row = rows.next();
      if (row.isNullAt(vectorColumn)) {
        vectors.addNull();
      } else {
        vectors.add(reader.read(row.getArray(vectorColumn)));
      }
      UnsafeRow kept = payload.apply(row).copy();
      payloads.add(kept);
      bytes += kept.getSizeInBytes() + overhead;
    } while (payloads.size() < maxRows && bytes + vectors.bytes() < maxBytes && rows.hasNext());
  }
}
