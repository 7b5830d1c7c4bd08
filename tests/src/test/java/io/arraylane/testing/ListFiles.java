package io.arraylane.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Writes a Parquet file of {@code id}, {@code name} and a list {@code v}, with options drawn at
 * random.
 */
public final class ListFiles {
  private static final List<String> ELEMENTS =
      List.of(
          "float %s",
          "double %s",
          "int32 %s",
          "int64 %s",
          "int32 %s (INTEGER(16,true))",
          "int32 %s (INTEGER(8,true))");
  private static final List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.ZSTD,
          CompressionCodecName.LZ4_RAW,
          CompressionCodecName.LZ4,
          CompressionCodecName.UNCOMPRESSED);

  private final Random random;
  private final int variant;
  private final String element;
  private final int levels;
  private final boolean nullRows;
  private final boolean nullElements;

  /** Consecutive variants run through every element type and codec. */
  public ListFiles(int variant) {
    this.variant = variant;
    random = new Random(7919L * variant);
    element = ELEMENTS.get(variant % ELEMENTS.size());
    levels = Math.min(3, 1 + random.nextInt(6));
    nullRows = levels > 1 && random.nextInt(4) > 0;
    nullElements = levels == 3 && random.nextBoolean();
  }

  public Path write(int rows) throws IOException {
    Path file = TestSpark.newFolder().resolve("lists.parquet");
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int32 id; %s optional binary name (STRING); }"
                .formatted(listField()));
    int encoding = random.nextInt(4);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(new Configuration(false))
            .withType(schema)
            .withCompressionCodec(CODECS.get(variant % CODECS.size()))
            .withWriterVersion(
                random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
            .withDictionaryEncoding(encoding < 2)
            .withDictionaryEncoding("name", true)
            .withDictionaryPageSize(encoding == 0 ? 1 << 20 : 300)
            .withByteStreamSplitEncoding(encoding == 3)
            .withPageSize(64 << random.nextInt(6))
            .withPageRowCountLimit(1 + random.nextInt(60))
            .withMinRowCountForPageSizeCheck(1)
            .withRowGroupSize(2048L << random.nextInt(5))
            .build()) {
      int size = new int[] {1, 3, 8, 40}[random.nextInt(4)];
      int oddOneIn = new int[] {3, 50, Integer.MAX_VALUE}[random.nextInt(3)];
      for (int id = 0; id < rows; id++) {
        Group row = new SimpleGroup(schema).append("id", id).append("name", "n" + id % 9);
        if (!nullRows || random.nextInt(oddOneIn) > 0) {
          // Few distinct values at first, so that a dictionary is worth starting.
          addList(
              row,
              random.nextInt(oddOneIn) > 0 ? size : random.nextInt(2 * size + 1),
              id < rows / 4 ? 5 : 100_000,
              oddOneIn);
        }
        writer.write(row);
      }
    }
    return file;
  }

  private String listField() {
    String rows = nullRows ? "optional" : "required";
    return switch (levels) {
      case 1 -> "repeated %s;".formatted(element.formatted("v"));
      case 2 -> "%s group v (LIST) { repeated %s; }".formatted(rows, element.formatted("array"));
      default ->
          "%s group v (LIST) { repeated group list { %s %s; } }"
              .formatted(
                  rows, nullElements ? "optional" : "required", element.formatted("element"));
    };
  }

  private void addList(Group row, int size, int distinct, int oddOneIn) {
    Group list = levels == 1 ? row : row.addGroup("v");
    for (int i = 0; i < size; i++) {
      Group holder = levels == 3 ? list.addGroup(0) : list;
      int field = levels == 1 ? 1 : 0;
      int value = random.nextInt(distinct) - distinct / 2;
      if (nullElements && random.nextInt(oddOneIn) == 0) {
        continue;
      }
      switch (variant % ELEMENTS.size()) {
        case 0 -> holder.add(field, value / 7f);
        case 1 -> holder.add(field, value / 7d);
        case 2 -> holder.add(field, value * 40_000);
        case 3 -> holder.add(field, value * 180_000_000_000_000L);
        case 4 -> holder.add(field, (short) value);
        default -> holder.add(field, (byte) value);
      }
    }
  }
}
