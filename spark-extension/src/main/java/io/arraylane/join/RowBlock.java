package io.arraylane.join;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.search.PairGroup;
import io.arraylane.search.SearchRows;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Copies of consecutive rows of one side of a join, in memory and ready for a search. */
final class RowBlock {
  /** What the objects of one row take, beyond their contents. */
  static final int ROW_OVERHEAD = 160;

  /** What a key of its own adds to that. */
  static final int KEY_OVERHEAD = 200;

  final SearchRows<Payload> rows;

  private final JoinSide side;
  private final ElementReader reader;
  private final Function<InternalRow, ArrayData> embeddings;
  private final Map<Name, Group> groups = new LinkedHashMap<>();
  private long payloadBytes;

  /** The key is null where the side has none. */
  private record Name(UnsafeRow key, int cell) {}

  /** The rows of one key and cell. */
  private static final class Group {
    private int[] rows = new int[1];
    private int count;

    void add(int row) {
      if (count == rows.length) {
        rows = Arrays.copyOf(rows, 2 * count);
      }
      rows[count++] = row;
    }

    int[] rows() {
      if (count < rows.length) {
        rows = Arrays.copyOf(rows, count);
      }
      return rows;
    }
  }

  RowBlock(JoinSide side, Primitive precision) {
    this.side = side;
    rows = new SearchRows<>(precision);
    reader = new ElementReader(side.elementType());
    embeddings = side.embeddings();
  }

  /** Replaces the block by all the rows. */
  RowBlock fill(Iterator<? extends InternalRow> source) {
    return fill(source, Long.MAX_VALUE, 0, false);
  }

  /**
   * Replaces the block by the next rows, until they take {@code maxBytes}. Each is charged {@code
   * extra} bytes more, and its image too if that is to be kept.
   */
  RowBlock fill(
      Iterator<? extends InternalRow> source, long maxBytes, long extra, boolean keepsImages) {
    rows.clear();
    groups.clear();
    payloadBytes = 0;
    long bytes = 0;
    while (bytes < maxBytes && source.hasNext()) {
      long before = payloadBytes + rows.embeddings().bytes() + (long) KEY_OVERHEAD * groups.size();
      int size = add(source.next());
      bytes +=
          payloadBytes + rows.embeddings().bytes() + (long) KEY_OVERHEAD * groups.size() - before;
      bytes += ROW_OVERHEAD + extra + (keepsImages ? (long) size * Float.BYTES : 0);
    }
    return this;
  }

  /** Returns the size of the row's embedding. */
  private int add(InternalRow row) {
    ArrayData embedding = embeddings.apply(row);
    byte[] failure = side.failure(row);
    if (embedding != null) {
      rows.embeddings().add(reader.read(embedding));
    } else if (failure != null) {
      rows.embeddings().addFailed(() -> Errors.rethrow(Errors.fromBytes(failure)));
    } else {
      rows.embeddings().addNull();
    }
    UnsafeRow key = side.key(row);
    if (side.isKeyed() ? key != null : side.hasCells()) {
      for (int mark : side.marks(row)) {
        Group group = groups.get(new Name(key, JoinSide.cell(mark)));
        if (group == null) {
          group = new Group();
          groups.put(new Name(key == null ? null : key.copy(), JoinSide.cell(mark)), group);
        }
        group.add(rows.count());
      }
    }
    UnsafeRow payload = side.payload(row).copy();
    payloadBytes += payload.getSizeInBytes();
    rows.add(row.getLong(JoinSide.NUMBER), side.terms(row), new Payload(payload));
    return embedding == null ? 0 : embedding.numElements();
  }

  /** How far along the order of the cells the first row lies, from 0 to 1. */
  double place() {
    return side.hasCells() && !groups.isEmpty()
        ? (groups.keySet().iterator().next().cell() + 0.5) / side.cells()
        : 0;
  }

  long payloadBytes() {
    return payloadBytes;
  }

  /** Whether any of these rows meets a row of the right side, which is grouped. */
  boolean meets(JoinSide right, InternalRow row) {
    return groups.containsKey(new Name(right.key(row), JoinSide.cell(right.marks(row)[0])));
  }

  /** Who of this block is to meet whom of the other. */
  Iterator<PairGroup> meetings(RowBlock rights) {
    if (!side.isGrouped()) {
      return List.of(PairGroup.ofAll(rows.count(), rights.rows.count())).iterator();
    }
    return Iterators.each(
        Iterators.filter(
            rights.groups.entrySet().iterator(), entry -> groups.containsKey(entry.getKey())),
        entry -> new PairGroup(groups.get(entry.getKey()).rows(), entry.getValue().rows()));
  }

  /** The share of the pairs of two different rows that meet. */
  double shareMeeting(RowBlock rights) {
    double pairs = 0;
    for (Iterator<PairGroup> all = meetings(rights); all.hasNext(); ) {
      PairGroup meeting = all.next();
      pairs += meeting.pairs() - (equals(rights) ? meeting.lefts().length : 0);
    }
    return pairs / Math.max(1.0, (double) rows.count() * rights.rows.count());
  }
}
