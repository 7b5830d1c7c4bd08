package io.arraylane.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesWriter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Writes pages that end in the middle of a row, as version 1 allows but parquet-java never does.
 */
public final class SplitRowFile {
  private static final int BUFFER = 1024;

  private record Entry(int repetition, int definition, float value) {}

  private SplitRowFile() {}

  @SuppressWarnings("deprecation") // The newer calls write a page index, which needs whole rows.
  public static Path write(Random random, int rows) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      int size = random.nextInt(4) == 0 ? random.nextInt(30) - 3 : 12;
      for (int i = 0; i < Math.max(1, size); i++) {
        entries.add(
            new Entry(
                Math.min(i, 1),
                size < 0 ? 0 : size == 0 ? 1 : random.nextInt(40) == 0 ? 2 : 3,
                random.nextFloat()));
      }
    }
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { optional group v (LIST) { repeated group list { optional float element; } } }");
    ColumnDescriptor column = schema.getColumns().get(0);
    Path file = TestSpark.newFolder().resolve("split.parquet");
    ParquetFileWriter writer =
        new ParquetFileWriter(
            new LocalOutputFile(file), schema, ParquetFileWriter.Mode.CREATE, 1 << 20, 0);
    writer.start();
    writer.startBlock(rows);
    writer.startColumn(column, entries.size(), CompressionCodecName.UNCOMPRESSED);
    for (int from = 0; from < entries.size(); ) {
      int to = Math.min(entries.size(), from + 1 + random.nextInt(25));
      BytesInput page = encode(entries.subList(from, to));
      writer.writeDataPage(
          to - from,
          (int) page.size(),
          page,
          Statistics.createStats(column.getPrimitiveType()),
          Encoding.RLE,
          Encoding.RLE,
          Encoding.PLAIN);
      from = to;
    }
    writer.endColumn();
    writer.endBlock();
    writer.end(Map.of());
    return file;
  }

  private static BytesInput encode(List<Entry> entries) {
    HeapByteBufferAllocator heap = new HeapByteBufferAllocator();
    ValuesWriter repetitions = new RunLengthBitPackingHybridValuesWriter(1, BUFFER, BUFFER, heap);
    ValuesWriter definitions = new RunLengthBitPackingHybridValuesWriter(2, BUFFER, BUFFER, heap);
    ValuesWriter values = new PlainValuesWriter(BUFFER, BUFFER, heap);
    for (Entry entry : entries) {
      repetitions.writeInteger(entry.repetition());
      definitions.writeInteger(entry.definition());
      if (entry.definition() == 3) {
        values.writeFloat(entry.value());
      }
    }
    return BytesInput.concat(repetitions.getBytes(), definitions.getBytes(), values.getBytes());
  }
}
