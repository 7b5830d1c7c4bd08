package io.arraylane.parquet.scan;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.Footer;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.parquet.io.FileBytes;
import io.arraylane.parquet.io.LentFiles;
import io.arraylane.parquet.io.RemoteFile;
import io.arraylane.parquet.io.SharedFile;
import io.arraylane.parquet.io.StreamedFile;
import io.arraylane.shim.IcebergColumns;
import io.arraylane.shim.IcebergPartition;
import io.arraylane.shim.IcebergSplit;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/**
 * Iceberg reads the other columns and each row's position, and so applies its deletes. We add the
 * lists at those positions. A file that we cannot read is read by Iceberg alone.
 */
final class IcebergReader implements PartitionReader<ColumnarBatch> {
  // Iceberg fetches a file up to this size in one request.
  private static final int MOST_BYTES_FETCHED_WHOLE = 1 << 20;

  // What every version of Iceberg's vectorized reader takes.
  @SuppressWarnings("deprecation")
  private static final Set<Encoding> VECTORIZED_ENCODINGS =
      Set.of(
          Encoding.PLAIN,
          Encoding.PLAIN_DICTIONARY,
          Encoding.RLE_DICTIONARY,
          Encoding.RLE,
          Encoding.BIT_PACKED);

  private final IcebergScan.Readers readers;
  private final ColumnSplit columns;
  private final java.util.Iterator<IcebergSplit> splits;
  private final IcebergColumns all;
  private final IcebergColumns others;
  private final Map<String, Integer> idsByName;
  private final Set<Integer> otherIds;
  // For reading an open file. Null until there is one.
  private Configuration conf;
  private OpenRows batches = new OpenRows(owner -> Scala.seqOf().iterator());
  private ColumnarBatch batch;
  // Iceberg's own metrics, of the files that are done.
  private final Map<String, Long> counts = new HashMap<>();

  IcebergReader(IcebergScan.Readers readers, IcebergPartition partition) {
    this.readers = readers;
    columns = readers.columns();
    splits = partition.splits().iterator();
    IcebergColumns projection = partition.columns();
    all = projection.only(List.of(columns.required().fieldNames()));
    others = projection.only(List.of(columns.others().fieldNames()));
    idsByName = projection.idsByName();
    otherIds = others.allIds();
  }

  @Override
  public boolean next() {
    while (!batches.hasNext()) {
      if (!splits.hasNext()) {
        return false;
      }
      IcebergSplit split = splits.next();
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

  private Iterator<ColumnarBatch> read(IcebergSplit split, OpenRows owner) throws IOException {
    if (!split.isPlainParquet()) {
      return withoutUs(split.reading(all), owner);
    }
    Footer footer = owner.own(open(split, owner));
    Path lent =
        owner.own(LentFiles.lend(footer.file(), new Path(split.location()).getName())).path();
    ListFile lists =
        asStored(columns.lists(), idsByName, footer.schema())
            .flatMap(stored -> ListFile.of(footer, stored, conf))
            .orElse(null);
    if (lists == null) {
      return withoutUs(split.reading(all, lent, conf), owner);
    }
    Set<Integer> deleteKeys = split.deleteKeys();
    List<ColumnDescriptor> theirs =
        footer.schema().getColumns().stream()
            .filter(column -> hasIdIn(column, otherIds) || hasIdIn(column, deleteKeys))
            .toList();
    // Iceberg filters whole row groups, and never pages.
    lists.planReads(() -> theirs, Optional::empty);
    InputPartition partition = split.reading(others, lent, conf);
    // Iceberg does not check that its vectorized reader can take the keys of deletes.
    Iterator<ColumnarBatch> source =
        readers.ofOthers().supportColumnarReads(partition)
                && deleteKeys.isEmpty()
                && footer.chunksOf(theirs).allMatch(IcebergReader::isVectorized)
            ? Scala.iterator(iterate(readers.ofOthers().createColumnarReader(partition), owner))
            : RowBatches.of(
                columns.others(),
                iterate(readers.byRow().createReader(partition), owner),
                RowBatches.atEndOfRowGroup(lists, columns));
    return new StitchedBatches(columns, lists, source, readers.batchBytes(), readers.metrics());
  }

  private Iterator<ColumnarBatch> withoutUs(InputPartition partition, OpenRows owner) {
    readers.metrics().filesLeft().add(1);
    return RowBatches.of(
        columns.required(), iterate(readers.byRow().createReader(partition), owner), row -> false);
  }

  private Footer open(IcebergSplit split, OpenRows owner) throws IOException {
    Optional<IcebergSplit.Hadoop> hadoop = split.hadoop();
    conf = conf == null ? forOpenFiles(hadoop.map(IcebergSplit.Hadoop::conf)) : conf;
    FileBytes bytes =
        hadoop.isPresent()
            ? FileBytes.open(hadoop.get().system(), hadoop.get().status())
            : new RemoteFile(new StreamedFile(split));
    owner.own(bytes);
    if (bytes instanceof RemoteFile remote && remote.length() <= MOST_BYTES_FETCHED_WHOLE) {
      remote.fetchWhole();
    }
    return new Footer(new SharedFile(bytes, split.location()), split.start(), split.length(), conf);
  }

  /** It has few properties, as Iceberg copies them all for each file. */
  private static Configuration forOpenFiles(Optional<Configuration> table) {
    Configuration conf = new Configuration(false);
    table.ifPresent(
        given ->
            given
                .getPropsWithPrefix("parquet.")
                .forEach((name, value) -> conf.set("parquet." + name, value)));
    // Iceberg reads so whatever the setting.
    conf.setBoolean(ParquetInputFormat.HADOOP_VECTORED_IO_ENABLED, true);
    // Files are matched by field id, and the names that this finds are exact.
    conf.setBoolean(SQLConf.CASE_SENSITIVE().key(), true);
    LentFiles.register(conf);
    return conf;
  }

  private static boolean hasIdIn(ColumnDescriptor column, Set<Integer> ids) {
    Type.ID id = column.getPrimitiveType().getId();
    return id != null && ids.contains(id.intValue());
  }

  private static boolean isVectorized(ColumnChunkMetaData chunk) {
    return VECTORIZED_ENCODINGS.containsAll(chunk.getEncodings())
        && chunk.getEncodingStats() != null
        && !chunk.getEncodingStats().usesV2Pages();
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

  private <T> java.util.Iterator<T> iterate(PartitionReader<T> reader, OpenRows owner) {
    owner.own(reader);
    owner.own(
        (Closeable)
            () ->
                Arrays.stream(reader.currentMetricsValues())
                    .forEach(each -> counts.merge(each.name(), each.value(), Long::sum)));
    return new PartitionIterator<>(reader);
  }

  /** Each item lasts until the next {@code hasNext}. */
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
