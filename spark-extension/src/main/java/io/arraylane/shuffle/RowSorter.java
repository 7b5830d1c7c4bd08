package io.arraylane.shuffle;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Scala;
import java.io.IOException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.RecordBinaryComparator;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;
import org.apache.spark.util.collection.unsafe.sort.RecordComparator;

/** Sorts with Spark's sorter, which spills. It reads all its input before it gives a row. */
public final class RowSorter {
  private RowSorter() {}

  /** In some order that depends only on the rows' bytes. */
  static Iterator<UnsafeRow> byContent(Iterator<UnsafeRow> rows, int columns) {
    return sort(rows, columns, InternalRow::hashCode, RecordBinaryComparator::new, false);
  }

  /** By id. Rows of one id are in the order of {@code ties}, or in any if that is null. */
  public static Iterator<UnsafeRow> byId(
      Iterator<UnsafeRow> rows, int columns, Comparator<UnsafeRow> ties) {
    return sort(
        rows,
        columns,
        row -> row.getLong(StoredRows.ID),
        () -> comparator(columns, ties == null ? (one, other) -> 0 : ties),
        ties == null);
  }

  private static Iterator<UnsafeRow> sort(
      Iterator<UnsafeRow> rows,
      int columns,
      ToLongFunction<InternalRow> key,
      Supplier<RecordComparator> ties,
      boolean keyDecides) {
    UnsafeExternalRowSorter.PrefixComputer.Prefix prefix =
        new UnsafeExternalRowSorter.PrefixComputer.Prefix();
    UnsafeExternalRowSorter.PrefixComputer toPrefix =
        new UnsafeExternalRowSorter.PrefixComputer() {
          @Override
          public Prefix computePrefix(InternalRow row) {
            prefix.value = key.applyAsLong(row);
            return prefix;
          }
        };
    try {
      UnsafeExternalRowSorter sorter =
          UnsafeExternalRowSorter.createWithRecordComparator(
              schema(columns),
              ties,
              PrefixComparators.LONG,
              toPrefix,
              SparkEnv.get().memoryManager().pageSizeBytes(),
              keyDecides);
      return Iterators.each(
          Scala.iterator(sorter.sort(Scala.iterator(rows))), UnsafeRow.class::cast);
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private static RecordComparator comparator(int columns, Comparator<UnsafeRow> order) {
    UnsafeRow one = new UnsafeRow(columns);
    UnsafeRow other = new UnsafeRow(columns);
    return new RecordComparator() {
      @Override
      public int compare(
          Object base,
          long offset,
          int length,
          Object otherBase,
          long otherOffset,
          int otherLength) {
        one.pointTo(base, offset, length);
        other.pointTo(otherBase, otherOffset, otherLength);
        return order.compare(one, other);
      }
    };
  }

  /** The sorter takes only the number of columns from it. */
  private static StructType schema(int columns) {
    return DataTypes.createStructType(
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("c" + i, DataTypes.LongType, true))
            .toList());
  }
}
