package io.arraylane.parquet.scan;

import io.arraylane.interop.Scala;
import io.arraylane.shim.FileScans;
import java.io.Serializable;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.Iterator;

/**
 * Spark's reader of rows, which knows encodings that its vectorized reader does not. Only the
 * session's settings and the schema choose between the two. So this adds a partition column, always
 * NULL, of a type that the vectorized reader refuses.
 *
 * @param schema of a batch: the file's columns, and then the partition's
 */
record SparkRowReader(Function1<PartitionedFile, Iterator<InternalRow>> rows, StructType schema)
    implements Serializable {
  /** {@code build} makes Spark's reader of the columns for a given schema of the partitions. */
  static SparkRowReader of(
      StructType columns,
      StructType partitions,
      Function<StructType, Function1<PartitionedFile, Iterator<InternalRow>>> build) {
    StructType schema = columns;
    for (int i = 0; i < partitions.length(); i++) {
      schema = schema.add(partitions.fields()[i]);
    }
    return new SparkRowReader(
        build.apply(partitions.add("_arraylane_by_row", DataTypes.CalendarIntervalType)), schema);
  }

  Iterator<ColumnarBatch> read(
      PartitionedFile split, Predicate<InternalRow> endsBatch, OpenRows owner) {
    InternalRow values = new JoinedRow(split.partitionValues(), new GenericInternalRow(1));
    Iterator<InternalRow> opened =
        owner.own(rows.apply(FileScans.withPartitionValues(split, values)));
    return RowBatches.of(schema, Scala.iterator(opened), endsBatch);
  }
}
