package io.arraylane.join;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.RecordBinaryComparator;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;

/** Spark's sorter, which spills. For one use. */
final class RowSorter {
  private interface Io<T> {
    T run() throws IOException;
  }

  private final UnsafeExternalRowSorter sorter;

  private RowSorter(UnsafeExternalRowSorter sorter) {
    this.sorter = sorter;
  }

  /** By the first two columns, which are LONG. */
  static RowSorter byTwoLongs(int columns) {
    BaseOrdering order =
        RowOrdering.createNaturalAscendingOrdering(
            Scala.seqOf(DataTypes.LongType, DataTypes.LongType));
    return new RowSorter(
        unchecked(
            () ->
                UnsafeExternalRowSorter.create(
                    schema(columns),
                    order,
                    PrefixComparators.LONG,
                    prefix(row -> row.getLong(0)),
                    pageBytes(),
                    false)));
  }

  /** In some order that depends only on the rows' bytes. */
  static RowSorter byContent(int columns) {
    return new RowSorter(
        unchecked(
            () ->
                UnsafeExternalRowSorter.createWithRecordComparator(
                    schema(columns),
                    RecordBinaryComparator::new,
                    PrefixComparators.LONG,
                    prefix(InternalRow::hashCode),
                    pageBytes(),
                    false)));
  }

  RowSorter addAll(Iterator<UnsafeRow> rows) {
    return unchecked(
        () -> {
          while (rows.hasNext()) {
            sorter.insertRow(rows.next());
          }
          return this;
        });
  }

  Iterator<UnsafeRow> sorted(Predicate<InternalRow> wanted) {
    return Partitions.each(
        Scala.iterator(unchecked(() -> sorter.sort().filter(wanted::test))), UnsafeRow.class::cast);
  }

  /** The sorter takes only the number of columns from it. */
  private static StructType schema(int columns) {
    return DataTypes.createStructType(
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("c" + i, DataTypes.LongType, true))
            .toList());
  }

  private static long pageBytes() {
    return SparkEnv.get().memoryManager().pageSizeBytes();
  }

  private static UnsafeExternalRowSorter.PrefixComputer prefix(ToLongFunction<InternalRow> key) {
    return new UnsafeExternalRowSorter.PrefixComputer() {
      private final Prefix prefix = new Prefix();

      @Override
      public Prefix computePrefix(InternalRow row) {
        prefix.value = key.applyAsLong(row);
        return prefix;
      }
    };
  }

  private static <T> T unchecked(Io<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }
}
