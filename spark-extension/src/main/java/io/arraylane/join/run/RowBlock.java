package io.arraylane.join.run;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Errors;
import io.arraylane.join.plan.CostModel;
import io.arraylane.search.PairGroup;
import io.arraylane.search.SearchRows;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * Copies of some rows of one side, in memory and ready for a search. A left and a right row are
 * scored only if they are in the same group, which is a key and, in an approximate join, a cell.
 */
public final class RowBlock {
  /** Puts the rows of an approximate join in cells. For one thread. */
  public interface Cells {
    /** For each row of the block, its cells in ascending order. */
    int[][] of(RowBlock block, boolean isLeft);
  }

  /**
   * The key is null if the side has none. So is the value of {@code per}, which only right rows
   * have.
   */
  private record GroupKey(UnsafeRow key, int cell, UnsafeRow per) {}

  private static final int[] ONE_CELL = {0};

  private final SearchRows<Payload> rows;
  private final JoinSide side;
  private final ElementReader reader;
  private final Function<InternalRow, ArrayData> embeddings;
  private final List<UnsafeRow> keys = new ArrayList<>();
  private final List<UnsafeRow> perValues = new ArrayList<>();
  // One copy of each distinct key and value.
  private final Map<UnsafeRow, UnsafeRow> copies = new HashMap<>();
  private final Map<GroupKey, int[]> groups = new LinkedHashMap<>();
  private final BitSet secondary = new BitSet();
  private long payloadBytes;

  public RowBlock(JoinSide side, Primitive precision) {
    this.side = side;
    rows = new SearchRows<>(precision);
    reader = new ElementReader(side.elementType());
    embeddings = side.embeddings();
  }

  /** Replaces the block by all the rows. */
  public RowBlock fill(Iterator<? extends InternalRow> source) {
    return fill(source, Long.MAX_VALUE, 0, 0).group(null, true);
  }

  /**
   * Replaces the block by the next rows, until they take {@code maxBytes}. {@link #group} must
   * follow.
   *
   * @param bytesPerRow what the search will add for each row
   * @param bytesPerElement and for each element of an embedding
   */
  RowBlock fill(
      Iterator<? extends InternalRow> source,
      long maxBytes,
      long bytesPerRow,
      int bytesPerElement) {
    rows.clear();
    keys.clear();
    perValues.clear();
    copies.clear();
    payloadBytes = 0;
    long overhead = 0;
    while (source.hasNext()
        && overhead
                + payloadBytes
                + rows.embeddings().bytes()
                + (long) CostModel.KEY_OVERHEAD * copies.size()
            < Math.max(1, maxBytes)) {
      overhead +=
          CostModel.ROW_OVERHEAD + bytesPerRow + (long) add(source.next()) * bytesPerElement;
    }
    return this;
  }

  /** Returns the size of the row's embedding. */
  private int add(InternalRow row) {
    ArrayData embedding = embeddings.apply(row);
    byte[] failure = embedding == null ? side.failure(row) : null;
    if (embedding != null) {
      rows.embeddings().add(reader.read(embedding));
    } else if (failure != null) {
      rows.embeddings().addFailed(() -> Errors.rethrow(Errors.fromBytes(failure)));
    } else {
      rows.embeddings().addNull();
    }
    secondary.set(keys.size(), JoinSide.isSecondary(row));
    keys.add(copyOf(side.key(row)));
    perValues.add(copyOf(side.perValue(row)));
    UnsafeRow columns = side.payload(row).copy();
    payloadBytes += columns.getSizeInBytes();
    rows.add(
        JoinSide.id(row), side.terms(row), new Payload(columns, copyOf(side.distinctValue(row))));
    return embedding == null ? 0 : embedding.numElements();
  }

  private UnsafeRow copyOf(UnsafeRow value) {
    if (value == null) {
      return null;
    }
    UnsafeRow copy = copies.get(value);
    if (copy == null) {
      copy = value.copy();
      copies.put(copy, copy);
    }
    return copy;
  }

  /** Sorts the rows into groups. {@code cells} is null in an exact join. */
  RowBlock group(Cells cells, boolean isLeft) {
    groups.clear();
    if (cells == null && !side.isKeyed() && side.per().isEmpty()) {
      groups.put(new GroupKey(null, 0, null), IntStream.range(0, rows.count()).toArray());
      return this;
    }
    int[][] cellsOfRows = cells == null ? null : cells.of(this, isLeft);
    if (cells != null) {
      rows.putInCells(cellsOfRows);
    }
    Map<GroupKey, IntStream.Builder> members = new LinkedHashMap<>();
    for (int row = 0; row < rows.count(); row++) {

      if (keys.get(row) != null || !side.isKeyed()) {
        for (int cell : cells == null ? ONE_CELL : cellsOfRows[row]) {
          members
              .computeIfAbsent(
                  new GroupKey(keys.get(row), cell, perValues.get(row)),
                  unused -> IntStream.builder())
              .add(row);
        }
      }
    }
    members.forEach((group, builder) -> groups.put(group, builder.build().toArray()));
    return this;
  }

  public SearchRows<Payload> rows() {
    return rows;
  }

  /** Null if the side has no keys, or one of this row's is NULL. */
  public UnsafeRow key(int row) {
    return keys.get(row);
  }

  /** See {@link JoinSide#isSecondary}. */
  public boolean isSecondary(int row) {
    return secondary.get(row);
  }

  /**
   * Frees the payloads' columns, which top-k lists that refer to these rows would keep in memory.
   */
  void dropColumns() {
    IntStream.range(0, rows.count()).forEach(row -> rows.payload(row).columns = null);
  }

  long payloadBytes() {
    return payloadBytes;
  }

  /** Of an exact join's left block. */
  boolean hasKey(UnsafeRow key) {
    return groups.containsKey(new GroupKey(key, 0, null));
  }

  /**
   * The groups that this left block shares with a right block, for each value of {@code per} or
   * else for null.
   */
  Map<UnsafeRow, List<PairGroup>> groupsWith(RowBlock rights) {
    Map<UnsafeRow, List<PairGroup>> shared = new LinkedHashMap<>();
    rights.groups.forEach(
        (group, rightRows) -> {
          int[] leftRows = groups.get(new GroupKey(group.key(), group.cell(), null));
          if (leftRows != null) {
            shared
                .computeIfAbsent(group.per(), unused -> new ArrayList<>())
                .add(new PairGroup(leftRows, rightRows, group.cell()));
          }
        });
    return shared;
  }
}
