package io.arraylane.parquet.write;

import io.arraylane.interop.Errors;
import io.arraylane.interop.RowViews;
import io.arraylane.type.stored.ArrowSizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.codec.CodecConfig;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** One Parquet file. Spark's own code writes the other columns, into the same row groups. */
final class ListFileWriter extends OutputWriter {
  // To add up the other columns' buffers costs more than to write a short row.
  private static final int ROWS_PER_CHECK = 100;

  // Each holds a row group in memory, so together they get at most half the heap.
  private static final AtomicInteger OPEN = new AtomicInteger();
  private static final long MEMORY = Runtime.getRuntime().maxMemory() / 2;

  private final String path;
  private final StructType schema;
  private final int[] listColumns;
  private final ArrowFooter arrow;
  private final WriteSupport.WriteContext whole;
  private final ParquetWriteSupport others = new ParquetWriteSupport();
  private final MessageType otherColumns;
  private final ProjectingInternalRow otherValues;
  private final ParquetProperties properties;
  private final long groupBytes;
  private final CodecFactory codecs;
  private final CompressionCodecFactory.BytesInputCompressor compressor;
  private final ParquetFileWriter file;

  // The row group being written. The pages are null between two.
  private ColumnChunkPageWriteStore pages;
  private ColumnWriteStore otherStore;
  private RecordConsumer otherRecords;
  private List<ListWriter> lists;
  private long rows;
  private long otherBytes;
  private boolean isBroken;
  private boolean isClosed;

  ListFileWriter(String path, StructType schema, TaskAttemptContext task, boolean showsSizes)
      throws IOException {
    this.path = path;
    this.schema = schema;
    Configuration conf = task.getConfiguration();
    listColumns =
        IntStream.range(0, schema.length())
            .filter(i -> FastWriteFormat.isServed(schema.fields()[i].dataType()))
            .toArray();
    arrow = new ArrowFooter(schema, conf, showsSizes);
    whole = new ParquetWriteSupport().init(conf);
    List<Integer> rest =
        IntStream.range(0, schema.length())
            .filter(i -> Arrays.binarySearch(listColumns, i) < 0)
            .boxed()
            .toList();
    StructType otherSchema =
        DataTypes.createStructType(rest.stream().map(i -> schema.fields()[i]).toList());
    otherValues = RowViews.of(otherSchema, rest);
    Configuration otherConf = new Configuration(conf);
    ParquetWriteSupport.setSchema(otherSchema, otherConf);
    otherColumns = others.init(otherConf).getSchema();
    properties =
        ParquetProperties.builder()
            .withPageSize(ParquetOutputFormat.getPageSize(conf))
            .withDictionaryPageSize(ParquetOutputFormat.getDictionaryPageSize(conf))
            .withDictionaryEncoding(ParquetOutputFormat.getEnableDictionary(conf))
            .build();
    groupBytes = ParquetOutputFormat.getLongBlockSize(conf);
    codecs = new CodecFactory(conf, properties.getPageSizeThreshold());
    compressor = codecs.getCompressor(CodecConfig.from(task).getCodec());
    file =
        new ParquetFileWriter(
            new BufferedOutputFile(new Path(path), conf),
            whole.getSchema(),
            ParquetFileWriter.Mode.CREATE,
            groupBytes,
            ParquetWriter.MAX_PADDING_SIZE_DEFAULT,
            null,
            properties);
    file.start();
    OPEN.incrementAndGet();
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    // Should this throw, the columns no longer line up.
    isBroken = true;
    try {
      if (pages == null) {
        startGroup();
      }
      if (otherValues.numFields() > 0) {
        otherValues.project(row);
        others.write(otherValues);
      }
      otherBytes = ++rows % ROWS_PER_CHECK == 0 ? otherStore.getBufferedSize() : otherBytes;
      long bytes = otherBytes;
      for (int i = 0; i < listColumns.length; i++) {
        ArrayData list = row.isNullAt(listColumns[i]) ? null : row.getArray(listColumns[i]);
        lists.get(i).add(list);
        arrow.note(listColumns[i], list);
        bytes += lists.get(i).bufferedBytes();
      }
      if (bytes >= Math.min(groupBytes, MEMORY / OPEN.get())) {
        endGroup();
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
    isBroken = false;
  }

  private void startGroup() {
    MessageType stored = whole.getSchema();
    pages =
        new ColumnChunkPageWriteStore(
            compressor,
            stored,
            new PageSlabs(),
            properties.getColumnIndexTruncateLength(),
            properties.getPageWriteChecksumEnabled());
    otherStore = properties.newColumnWriteStore(otherColumns, pages);
    if (otherValues.numFields() > 0) {
      otherRecords = new ColumnIOFactory().getColumnIO(otherColumns).getRecordWriter(otherStore);
      others.prepareForWrite(otherRecords);
    }
    lists = new ArrayList<>();
    for (int index : listColumns) {
      ColumnDescriptor column = new MessageType("list", stored.getType(index)).getColumns().get(0);
      lists.add(
          new ListWriter(
              schema.fields()[index],
              column,
              properties,
              compressor.getCodecName(),
              pages.getPageWriter(column)));
    }
    rows = 0;
    otherBytes = 0;
  }

  private void endGroup() throws IOException {
    if (otherRecords != null) {
      otherRecords.flush();
    }
    otherStore.flush();
    for (ListWriter list : lists) {
      list.finish();
    }
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
    lists.forEach(ListWriter::close);
    otherStore.close();
    pages.close();
    pages = null;
  }

  /** Spark also calls this for a task that has failed, and then deletes the file. */
  @Override
  public void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    OPEN.decrementAndGet();
    try (file) {
      if (!isBroken) {
        if (pages != null) {
          endGroup();
        }
        Map<String, String> metadata = new HashMap<>(whole.getExtraMetaData());
        arrow.entry().ifPresent(entry -> metadata.put(ArrowSizes.FOOTER_KEY, entry));
        file.end(metadata);
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    } finally {
      codecs.release();
    }
  }
}
