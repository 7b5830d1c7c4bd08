package io.arraylane.parquet.scan;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.Footer;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.parquet.io.FileBytes;
import io.arraylane.parquet.io.SharedFile;
import io.arraylane.parquet.io.StreamedFile;
import io.arraylane.shim.Iceberg;
import io.arraylane.type.Nesting;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/**
 * Iceberg reads the other columns and each row's position, and so applies its deletes. We add the
 * lists at those positions. A file that we cannot read is read by Iceberg alone.
 */
final class IcebergReader implements PartitionReader<ColumnarBatch> {
  private static final int BATCH_ROWS = 4096;
  // Characters and list elements, which can make a row any size.
  private static final int BATCH_ELEMENTS = 1 << 20;

  private final IcebergScan.Readers readers;
  private final java.util.Iterator<Iceberg.Split> splits;
  // Files are matched by field id, and the names that this finds are exact.
  private final Configuration conf = new Configuration(false);
  private OpenRows batches = new OpenRows(owner -> Scala.seqOf().iterator());
  private ColumnarBatch batch;
  // Iceberg's own metrics, of the files that are done.
  private final Map<String, Long> counts = new HashMap<>();

  IcebergReader(IcebergScan.Readers readers, java.util.Iterator<Iceberg.Split> splits) {
    this.readers = readers;
    this.splits = splits;
    conf.setBoolean(SQLConf.CASE_SENSITIVE().key(), true);
  }

  @Override
  public boolean next() {
    while (!batches.hasNext()) {
      if (!splits.hasNext()) {
        return false;
      }
      Iceberg.Split split = splits.next();
      batches = new OpenRows(owner -> read(split, owner));
    }
    batch = (ColumnarBatch) batches.next();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return counts.entrySet().stream()
        .map(each -> new Count(each.getKey(), each.getValue()))
        .toArray(CustomTaskMetric[]::new);
  }

  private record Count(String name, long value) implements CustomTaskMetric {}

  @Override
  public void close() throws IOException {
    batches.close();
  }

  private Iterator<ColumnarBatch> read(Iceberg.Split split, OpenRows owner) throws IOException {
    ColumnSplit columns = readers.columns();
    Optional<ListFile> file = Optional.empty();
    if (split.isPlainParquet()) {
      Footer footer =
          owner.own(
              new Footer(
                  new SharedFile(open(split), split.location()),
                  split.start(),
                  split.length(),
                  conf));
      file =
          asStored(columns.lists(), split.columnIds(), footer.schema())
              .flatMap(lists -> ListFile.of(footer, lists, conf));
    }
    if (file.isEmpty()) {
      readers.metrics().filesLeft().add(1);
      return stock(split, columns.required(), owner);
    }
    return new StitchedBatches(
        columns,
        file.get(),
        stock(split, columns.others(), owner),
        readers.batchBytes(),
        readers.metrics());
  }

  private static FileBytes open(Iceberg.Split split) throws IOException {
    Optional<FileSystem> system = split.fileSystem();
    if (system.isPresent()) {
      return FileBytes.open(system.get(), system.get().getFileStatus(new Path(split.location())));
    }
    Iceberg.Stream stream = split.open();
    return new StreamedFile(stream.bytes(), stream.seek(), split.fileBytes());
  }

  /** Nothing if the file lacks one of the lists, or has no field ids. */
  private static Optional<StructType> asStored(
      StructType lists, Map<String, Integer> ids, MessageType stored) {
    List<StructField> fields = new ArrayList<>();
    for (StructField list : lists.fields()) {
      stored.getFields().stream()
          .filter(
              field -> field.getId() != null && field.getId().intValue() == ids.get(list.name()))
          .forEach(
              field ->
                  fields.add(DataTypes.createStructField(field.getName(), list.dataType(), true)));
    }
    return fields.size() == lists.length()
        ? Optional.of(DataTypes.createStructType(fields))
        : Optional.empty();
  }

  /** Iceberg's rows, in batches. */
  private Iterator<ColumnarBatch> stock(Iceberg.Split split, StructType schema, OpenRows owner) {
    PartitionReader<InternalRow> rows =
        owner.own(readers.stock().createReader(split.reading(List.of(schema.fieldNames()))));
    owner.own(
        (Closeable)
            () ->
                Arrays.stream(rows.currentMetricsValues())
                    .forEach(each -> counts.merge(each.name(), each.value(), Long::sum)));
    StructType nullable = schema.asNullable();
    RowToColumnConverter converter = new RowToColumnConverter(nullable);
    WritableColumnVector[] vectors = OnHeapColumnVector.allocateColumns(BATCH_ROWS, nullable);
    ColumnarBatch filled = new ColumnarBatch(vectors);
    // Iceberg appends the columns that its deletes need.
    ProjectingInternalRow wanted =
        new ProjectingInternalRow(
            nullable,
            Scala.<Object>seq(IntStream.range(0, schema.length()).boxed().toList()).toIndexedSeq());
    java.util.Iterator<InternalRow> source = new PartitionIterator<>(rows);
    return Scala.iterator(
        Iterators.whileAny(
            source,
            () -> {
              Arrays.stream(vectors).forEach(WritableColumnVector::reset);
              int count = 0;
              for (;
                  count < BATCH_ROWS && elementsIn(vectors) < BATCH_ELEMENTS && source.hasNext();
                  count++) {
                wanted.project(source.next());
                converter.convert(wanted, vectors);
              }
              filled.setNumRows(count);
              return filled;
            }));
  }

  private static long elementsIn(WritableColumnVector... vectors) {
    long elements = 0;
    for (WritableColumnVector vector : vectors) {
      elements += vector.getElementsAppended();
      // Spark's count of the children fails where there are none.
      DataType type = vector.dataType();
      boolean isNested =
          type instanceof StringType
              || type instanceof BinaryType
              || !Nesting.parts(type).isEmpty();
      for (int child = 0; isNested && child < vector.getNumChildren(); child++) {
        elements += elementsIn(vector.getChild(child));
      }
    }
    return elements;
  }

  /** Each row lasts until the next {@code hasNext}. */
  private static final class PartitionIterator<T> implements java.util.Iterator<T> {
    private final PartitionReader<T> reader;
    private Boolean hasNext;

    PartitionIterator(PartitionReader<T> reader) {
      this.reader = reader;
    }

    @Override
    public boolean hasNext() {
      try {
        hasNext = hasNext == null ? reader.next() : hasNext;
        return hasNext;
      } catch (IOException e) {
        throw Errors.rethrow(e);
      }
    }

    @Override
    public T next() {
      hasNext = null;
      return reader.get();
    }
  }
}
