package io.arraylane.clustering;

import io.arraylane.function.value.ElementReader;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * The one kind of row that k-means keeps in the shuffle: a row of the input, a centroid, or the
 * mean of some of a cluster's rows.
 *
 * @param id of a centroid, its cluster
 * @param group the shuffle's bucket
 * @param vector null where only the weight is needed
 * @param weight how many rows of the input it stands for
 * @param distance of those rows from their centroid: the root of the sum of the squares
 */
record StoredVector(long id, int group, FlatVector vector, long weight, double distance) {
  static final int ID = 0;
  static final int GROUP = 1;
  static final int VECTOR = 2;
  static final int WEIGHT = 3;
  static final int DISTANCE = 4;
  static final int COLUMNS = 5;

  StoredVector inGroup(int other) {
    return new StoredVector(id, other, vector, weight, distance);
  }

  /** For one thread. Each row lasts until the next. */
  static Function<StoredVector, UnsafeRow> encoder() {
    UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
    return stored -> {
      writer.reset();
      writer.zeroOutNullBytes();
      writer.write(ID, stored.id);
      writer.write(GROUP, stored.group);
      writer.write(WEIGHT, stored.weight);
      writer.write(DISTANCE, stored.distance);
      if (stored.vector == null) {
        writer.setNullAt(VECTOR);
      } else {
        int start = writer.cursor();
        writer.write(ElementReader.toUnsafeArray(stored.vector));
        writer.setOffsetAndSizeFromPreviousCursor(VECTOR, start);
      }
      return writer.getRow();
    };
  }

  /** The result shares no memory with the row. */
  static StoredVector decode(UnsafeRow row, Primitive precision) {
    ArrayData array = row.getArray(VECTOR);
    FlatVector vector =
        array == null
            ? null
            : FlatVector.of(
                precision,
                precision == Primitive.FLOAT ? array.toFloatArray() : array.toDoubleArray());
    return new StoredVector(
        row.getLong(ID), row.getInt(GROUP), vector, row.getLong(WEIGHT), row.getDouble(DISTANCE));
  }
}
