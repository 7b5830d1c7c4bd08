package io.arraylane.vectorindex;

import static io.arraylane.vectorindex.IndexedFolder.metric;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.Arraylane;
import io.arraylane.config.Settings;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Indexes in each format, which every later release must search and refresh. To add the current
 * format's, run this class as a program with its number. Never change a fixture that is there.
 */
public class StoredIndexTest {
  private static final Path FIXTURES = Path.of("src/test/resources/stored-indexes");

  // An index knows a plain file by this too, and git does not keep it.
  private static final FileTime MODIFIED = FileTime.fromMillis(1_700_000_000_000L);

  private static final Map<String, String> FUNCTIONS =
      Map.of(
          "cosine", "array_cosine_similarity",
          "l2", "array_distance",
          "inner_product", "array_inner_product");

  @ParameterizedTest
  @ValueSource(strings = "1")
  void anIndexOfEachFormatOpens(String format) throws IOException {
    IndexedFolder table = new IndexedFolder(TestSpark.newSession(), 1);
    FileUtils.cleanDirectory(table.path.toFile());
    FileUtils.copyDirectory(FIXTURES.resolve(format).toFile(), table.path.toFile());
    for (String file : List.of("first.parquet", "second.parquet")) {
      Files.setLastModifiedTime(table.path.resolve(file), MODIFIED);
    }
    table.append(IndexedFolder.rows(5000, 5010));
    table.run("REFRESH VECTOR INDEX l2 ON $t");
    for (Map.Entry<String, String> each : FUNCTIONS.entrySet()) {
      Dataset<Row> query =
          table.compare(
              "SELECT q.id, t.id FROM q JOIN t ON nearest_by(%s(q.v, t.v), 3, 0.95)"
                  .formatted(each.getValue()));
      assertThat(metric(query, "leftRowsSearchedDirectly")).isZero();
      assertThat(metric(query, "filesSearchedDirectly"))
          .isEqualTo(each.getKey().equals("l2") ? 0 : 2);
    }
  }

  public static void main(String[] arguments) throws IOException {
    SparkSession spark = TestSpark.newSession();
    Path folder = Files.createDirectories(FIXTURES.resolve(arguments[0])).toAbsolutePath();
    // The first segment then has subcells, and the second has none.
    spark.conf().set(Settings.BATCH_BYTES, 4096);
    String table = "parquet.`%s`".formatted(folder);
    add(spark, IndexedFolder.rows(0, 1200), folder.resolve("first.parquet"));
    for (String metric : FUNCTIONS.keySet()) {
      spark.sql(
          "CREATE VECTOR INDEX %s ON %s (v) OPTIONS (metric '%1$s')".formatted(metric, table));
    }
    add(spark, IndexedFolder.rows(1200, 1400), folder.resolve("second.parquet"));
    FUNCTIONS.keySet().forEach(metric -> Arraylane.refreshIndex(spark, table, metric));
    spark.stop();
  }

  private static void add(SparkSession spark, String rows, Path file) throws IOException {
    String written = TestSpark.parquetCopy(spark.sql(rows)).inputFiles()[0];
    Files.setLastModifiedTime(Files.copy(Path.of(URI.create(written)), file), MODIFIED);
  }
}
