package io.arraylane.join;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Scala;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.RecordBinaryComparator;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;

/** Spark's sorter, which spills. */
final class RowSorter {
  private RowSorter() {}

  /** In some order that depends only on the rows' bytes. */
  static Iterator<UnsafeRow> byContent(Iterator<UnsafeRow> rows, int columns) {
    try {
      UnsafeExternalRowSorter sorter =
          UnsafeExternalRowSorter.createWithRecordComparator(
              schema(columns),
              RecordBinaryComparator::new,
              PrefixComparators.LONG,
              byHash(),
              SparkEnv.get().memoryManager().pageSizeBytes(),
              false);
      return Iterators.each(
          Scala.iterator(sorter.sort(Scala.iterator(rows))), UnsafeRow.class::cast);
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  /** The sorter takes only the number of columns from it. */
  private static StructType schema(int columns) {
    return DataTypes.createStructType(
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("c" + i, DataTypes.LongType, true))
            .toList());
  }

  private static UnsafeExternalRowSorter.PrefixComputer byHash() {
    return new UnsafeExternalRowSorter.PrefixComputer() {
      private final Prefix prefix = new Prefix();

      @Override
      public Prefix computePrefix(InternalRow row) {
        prefix.value = row.hashCode();
        return prefix;
      }
    };
  }
}
