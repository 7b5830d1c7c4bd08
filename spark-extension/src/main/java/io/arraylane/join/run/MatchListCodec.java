package io.arraylane.join.run;

import io.arraylane.search.Ranking;
import io.arraylane.shuffle.StoredRows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.Platform;

/**
 * Writes a {@link MatchList} as one row of the shuffle, and reads it back. A row for each match
 * would cost ten times as much. For one thread.
 */
public final class MatchListCodec {
  public static final int COLUMNS = 5;

  // The first column is twice the left id, plus 1 unless the row only brings the left payload. So
  // sorting by that column puts the payload before the matches.
  private static final int LEFT = 1;
  private static final int PER = 2;
  private static final int CAN_MATCH = 3;
  private static final int MATCHES = 4;

  // Not a NaN that doubleToLongBits gives.
  private static final long NO_SCORE = -1;

  private final PairExpressions expressions;
  private final Ranking ranking;
  private final boolean hasRights;
  private final boolean hasDistinctValues;
  // Otherwise a position follows from the score.
  private final boolean hasPositions;
  private final UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  public MatchListCodec(SearchSpec spec) {
    expressions = spec.expressions();
    ranking = spec.ranking();
    hasRights = spec.carriesRight();
    hasDistinctValues = !expressions.right().distinctBy().isEmpty();
    hasPositions = !ranking.ranks() || !expressions.ranksByScore();
  }

  /** The order of rows with the same first column. */
  static int compareByPer(UnsafeRow one, UnsafeRow other) {
    return Arrays.compare(one.getBinary(PER), other.getBinary(PER));
  }

  /** The row lasts until the next is written. */
  public UnsafeRow write(MatchList list) {
    return write(2 * list.leftId() + 1, list);
  }

  UnsafeRow writePayload(long leftId, UnsafeRow payload) {
    return write(2 * leftId, new MatchList(leftId, payload, null, false, List.of()));
  }

  private UnsafeRow write(long sortKey, MatchList list) {
    int bytes = 0;
    for (MatchList.Match match : list.matches()) {
      bytes += 3 * Long.BYTES + sizeOf(match.right()) + sizeOf(match.distinctValue());
    }
    if (buffer.capacity() < bytes) {
      buffer = ByteBuffer.allocate(2 * bytes).order(ByteOrder.nativeOrder());
    }
    buffer.clear();
    for (MatchList.Match match : list.matches()) {
      buffer
          .putLong(match.rightId())
          .putLong(match.score() == null ? NO_SCORE : Double.doubleToLongBits(match.score()));
      if (hasPositions) {
        buffer.putLong(match.position());
      }
      if (hasRights) {
        put(match.right());
      }
      if (hasDistinctValues) {
        put(match.distinctValue());
      }
    }
    writer.reset();
    writer.zeroOutNullBytes();
    writer.write(StoredRows.ID, sortKey);
    writeOrNull(writer, LEFT, list.left());
    writeOrNull(writer, PER, list.per());
    writer.write(CAN_MATCH, list.canMatch());
    writer.write(MATCHES, buffer.array(), 0, buffer.position());
    return writer.getRow();
  }

  private static int sizeOf(UnsafeRow row) {
    return row == null ? 0 : Integer.BYTES + row.getSizeInBytes();
  }

  private void put(UnsafeRow row) {
    buffer.putInt(row.getSizeInBytes());
    row.writeTo(buffer);
  }

  static void writeOrNull(UnsafeRowWriter writer, int column, UnsafeRow value) {
    if (value == null) {
      writer.setNullAt(column);
    } else {
      writer.write(column, value);
    }
  }

  public static long leftId(UnsafeRow row) {
    return row.getLong(StoredRows.ID) / 2;
  }

  /** The list is a copy, which outlasts the row. */
  public MatchList read(UnsafeRow row) {
    ByteBuffer bytes = ByteBuffer.wrap(row.getBinary(MATCHES)).order(ByteOrder.nativeOrder());
    List<MatchList.Match> matches = new ArrayList<>();
    while (bytes.hasRemaining()) {
      long rightId = bytes.getLong();
      long bits = bytes.getLong();
      Double score = bits == NO_SCORE ? null : Double.longBitsToDouble(bits);
      long position = hasPositions ? bytes.getLong() : ranking.position(score);
      UnsafeRow right = hasRights ? take(bytes, expressions.right().payload().size()) : null;
      UnsafeRow distinctValue =
          hasDistinctValues ? take(bytes, expressions.right().distinctBy().size()) : null;
      matches.add(new MatchList.Match(rightId, score, position, distinctValue, right));
    }
    return new MatchList(
        leftId(row),
        copyOrNull(row, LEFT, expressions.left().payload().size()),
        copyOrNull(row, PER, expressions.right().per().size()),
        row.getBoolean(CAN_MATCH),
        matches);
  }

  private static UnsafeRow take(ByteBuffer bytes, int fields) {
    int size = bytes.getInt();
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(bytes.array(), Platform.BYTE_ARRAY_OFFSET + (long) bytes.position(), size);
    bytes.position(bytes.position() + size);
    return row;
  }

  private static UnsafeRow copyOrNull(UnsafeRow row, int column, int fields) {
    return row.isNullAt(column) ? null : row.getStruct(column, fields).copy();
  }
}
