package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/**
 * Two rows that may go together. A payload is null until it is attached, and lasts only until the
 * next pair.
 *
 * @param rightNumber {@link #NONE} for a left row without a match
 * @param score null for NULL
 * @param position where the pair ranks
 */
record Pair(
    long leftNumber,
    UnsafeRow left,
    long rightNumber,
    UnsafeRow right,
    Double score,
    long position) {
  static final long NONE = -1;

  // The left number is first, where a Block looks for it.
  private static final int LEFT_NUMBER = 0;
  private static final int RIGHT_NUMBER = 1;
  private static final int POSITION = 2;
  private static final int SCORE = 3;
  private static final int LEFT = 4;
  private static final int RIGHT = 5;
  private static final int COLUMNS = 6;

  /** Chooses a pair's bucket by the numbers of its rows. */
  interface Dealer extends Serializable {
    int bucketOf(long leftNumber, long rightNumber);
  }

  static Pair unmatched(long leftNumber, UnsafeRow left) {
    return new Pair(leftNumber, left, NONE, null, null, 0);
  }

  /** No pair at all, but a right payload on its way to be attached. */
  static Pair ofPayload(long rightNumber, UnsafeRow right) {
    return new Pair(NONE, null, rightNumber, right, null, 0);
  }

  Pair withLeft(UnsafeRow payload) {
    return new Pair(leftNumber, payload, rightNumber, right, score, position);
  }

  Pair withRight(UnsafeRow payload) {
    return new Pair(leftNumber, left, rightNumber, payload, score, position);
  }

  static Shelf shelve(RDD<Pair> pairs, int buckets, Dealer dealer) {
    RDD<UnsafeRow> rows =
        Partitions.map(
            pairs,
            UnsafeRow.class,
            (partition, input) -> {
              UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
              return Iterators.each(input, pair -> pair.write(writer));
            });
    return Shelf.of(
        rows,
        COLUMNS,
        buckets,
        row -> dealer.bucketOf(row.getLong(LEFT_NUMBER), row.getLong(RIGHT_NUMBER)));
  }

  private UnsafeRow write(UnsafeRowWriter writer) {
    writer.reset();
    writer.zeroOutNullBytes();
    writer.write(LEFT_NUMBER, leftNumber);
    writer.write(RIGHT_NUMBER, rightNumber);
    writer.write(POSITION, position);
    if (score == null) {
      writer.setNullAt(SCORE);
    } else {
      writer.write(SCORE, score.doubleValue());
    }
    write(writer, LEFT, left);
    write(writer, RIGHT, right);
    return writer.getRow();
  }

  private static void write(UnsafeRowWriter writer, int column, UnsafeRow payload) {
    if (payload == null) {
      writer.setNullAt(column);
    } else {
      writer.write(column, payload);
    }
  }

  /** From a shelf of pairs. */
  static Iterator<Pair> read(Iterator<UnsafeRow> rows, PairLayout layout) {
    int leftColumns = layout.left().payload().size();
    int rightColumns = layout.right().payload().size();
    return Iterators.each(
        rows,
        row ->
            new Pair(
                row.getLong(LEFT_NUMBER),
                row.getStruct(LEFT, leftColumns),
                row.getLong(RIGHT_NUMBER),
                row.getStruct(RIGHT, rightColumns),
                row.isNullAt(SCORE) ? null : row.getDouble(SCORE),
                row.getLong(POSITION)));
  }
}
