package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Commands;
import io.arraylane.testing.Jvm;
import io.arraylane.testing.ListFiles;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.Test;

/**
 * Damaged pages give rows, or an error that names the file: never a hang, a crash or a huge buffer.
 */
class ParquetFuzzTest {
  private static final int VARIANTS = 14;
  private static final int MUTANTS = Integer.getInteger("mutants", 60);

  @Test
  void inASmallHeap() {
    Jvm jvm =
        Jvm.sameSpark()
            .withExtension()
            .withoutC2()
            .with(
                "-Xmx256m",
                "-Dspark.testing.reservedMemory=0",
                "-XX:+ExitOnOutOfMemoryError",
                "-Dmutants=" + MUTANTS);
    Matcher counts =
        Pattern.compile("(\\d+) read, (\\d+) refused")
            .matcher(Commands.succeed(jvm.command(ParquetFuzzTest.class.getName())));
    assertThat(counts.find()).isTrue();
    assertThat(Integer.parseInt(counts.group(1))).isGreaterThan(VARIANTS * MUTANTS / 20);
    assertThat(Integer.parseInt(counts.group(2))).isGreaterThan(VARIANTS * MUTANTS / 4);
  }

  public static void main(String[] arguments) throws IOException {
    SparkSession spark = TestSpark.builder().create();
    // One task for each file, all run here, which is far quicker than a query for each.
    spark.conf().set("spark.sql.files.openCostInBytes", 1 << 30);
    Random random = new Random(1);
    List<String> outcomes = new ArrayList<>();
    for (int variant = 0; variant < VARIANTS; variant++) {
      Path original = new ListFiles(variant).write(120);
      Path folder = TestSpark.newFolder();
      for (int i = 0; i < MUTANTS; i++) {
        Files.write(folder.resolve("mutant" + i + ".parquet"), mutate(original, random));
      }
      Dataset<Row> lists =
          spark
              .read()
              .schema(spark.read().parquet(original.toString()).select("v").schema())
              .parquet(folder.toString());
      assertThat(Plans.text(lists)).contains("lists by Arraylane");
      outcomes.addAll(
          lists
              .queryExecution()
              .toRdd()
              .toJavaRDD()
              .mapPartitions(ParquetFuzzTest::read)
              .collect());
    }
    assertThat(outcomes).hasSize(VARIANTS * MUTANTS).containsOnly("read", "refused");
    System.out.printf(
        "%d read, %d refused%n",
        Collections.frequency(outcomes, "read"), Collections.frequency(outcomes, "refused"));
    System.exit(0);
  }

  private static Iterator<String> read(Iterator<InternalRow> rows) {
    try {
      rows.forEachRemaining(InternalRow::copy);
      return List.of("read").iterator();
    } catch (Exception e) {
      boolean isClear =
          e.getMessage().matches("(?s).*FAILED_READ_FILE.*mutant\\d+\\.parquet.*")
              && !(e.getCause() instanceof IndexOutOfBoundsException
                  || e.getCause() instanceof NullPointerException);
      return List.of(isClear ? "refused" : e + " from " + e.getCause()).iterator();
    }
  }

  /** Changes the list's pages, most often near a page's start, where the sizes and levels are. */
  private static byte[] mutate(Path original, Random random) throws IOException {
    byte[] bytes = Files.readAllBytes(original);
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(original))) {
      ColumnChunkMetaData chunk =
          reader
              .getRowGroups()
              .get(random.nextInt(reader.getRowGroups().size()))
              .getColumns()
              .get(1);
      OffsetIndex pages = reader.readOffsetIndex(chunk);
      int end = (int) (chunk.getStartingPos() + chunk.getTotalSize());
      long start =
          random.nextInt(5) == 0
              ? chunk.getStartingPos()
              : pages.getOffset(random.nextInt(pages.getPageCount()));
      int at = (int) Math.min(end - 1, start + random.nextInt(random.nextBoolean() ? 24 : 90));
      switch (random.nextInt(6)) {
        case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> bytes[at] = (byte) random.nextInt();
        case 2 ->
            System.arraycopy(
                new byte[] {-2, -1, -1, -1, 0x0F}, 0, bytes, at, Math.min(5, end - at));
        case 3 -> Arrays.fill(bytes, at, end, (byte) 0);
        case 4 -> System.arraycopy(bytes, at + 1, bytes, at, end - at - 1);
        default ->
            bytes =
                random.nextInt(4) == 0 ? Arrays.copyOf(bytes, at) : flip(bytes, at, end, random);
      }
    }
    return bytes;
  }

  private static byte[] flip(byte[] bytes, int from, int end, Random random) {
    random.ints(3, from, end).forEach(at -> bytes[at] = (byte) ~bytes[at]);
    return bytes;
  }
}
