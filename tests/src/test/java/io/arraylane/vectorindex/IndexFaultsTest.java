package io.arraylane.vectorindex;

import static io.arraylane.vectorindex.IndexedFolder.metric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Damage, races and bad input. */
class IndexFaultsTest {
  private static final String CREATE = "CREATE VECTOR INDEX i ON $t (v) OPTIONS (metric = 'l2')";
  private static final String REFRESH = "REFRESH VECTOR INDEX i ON $t";
  private static final String SEARCH =
      "SELECT q.id, t.id FROM q JOIN t ON nearest_by(array_distance(q.v, t.v), 3, 0.95)";

  private final SparkSession spark = TestSpark.newSession();
  private final IndexedFolder table = new IndexedFolder(spark, 2000);

  @Test
  void damagedFilesLeaveTheAnswersRightUntilARefreshMendsThem() throws IOException {
    table.run(CREATE);
    List<String> exact = table.run(SEARCH.replace("0.95", "1"));
    // The model is first, as a JVM keeps one that it has read.
    for (Path file :
        Stream.of(".model", ".part-").flatMap(each -> table.files(each).stream()).toList()) {
      byte[] whole = Files.readAllBytes(file);
      byte[] flipped = whole.clone();
      IntStream.iterate(9, at -> at < whole.length, at -> at + 199).forEach(at -> flipped[at] ^= 4);
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length / 9))) {
        Files.write(file, damaged);
        Dataset<Row> query = spark.sql(SEARCH);
        assertThat(TestSpark.lines(query)).containsExactlyInAnyOrderElementsOf(exact);
        assertThat(metric(query, "filesSearchedDirectly")).as(file.toString()).isEqualTo(2);
      }
      Files.write(file, whole);
    }
    for (boolean isCut : List.of(true, false)) {
      Path part =
          table.files(".part-").stream()
              .max(Comparator.comparing(each -> each.toFile().lastModified()))
              .get();
      Files.write(part, new byte[isCut ? 3 : (int) Files.size(part)]);
      table.run(REFRESH);
      assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isZero();
    }
  }

  @Test
  void theNewestWholeManifestWinsUnlessItsFormatIsNewer() throws IOException {
    table.run(CREATE);
    table.append(IndexedFolder.rows(2000, 2100));
    table.run(REFRESH);
    Path newest = table.files(".manifest").get(1);
    byte[] whole = Files.readAllBytes(newest);
    Files.write(newest, Arrays.copyOf(whole, whole.length - 1));
    assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isEqualTo(2);
    Files.write(table.files(".manifest").get(0), new byte[0]);
    assertThat(table.run("EXPLAIN " + SEARCH).get(0)).contains("it is damaged");

    ByteBuffer later = ByteBuffer.wrap(whole).putInt(8, 2);
    CRC32C checksum = new CRC32C();
    checksum.update(whole, 4, whole.length - 8);
    Files.write(newest, later.putInt(whole.length - 4, (int) checksum.getValue()).array());
    assertThat(table.run("EXPLAIN " + SEARCH).get(0)).contains("it has format 2");
    assertThatThrownBy(() -> table.run(REFRESH)).hasMessageContaining("it has format 2");
    assertThat(table.run("SHOW VECTOR INDEXES ON $t").get(0)).startsWith("i | NULL | NULL | 0");
  }

  @Test
  void aRefreshOrADropAfterPlanningLeavesTheAnswersRight() {
    table.run(CREATE);
    Dataset<Row> first = spark.sql(SEARCH);
    Dataset<Row> second = spark.sql(SEARCH);
    Stream.of(first, second).forEach(query -> query.queryExecution().executedPlan());
    List<String> exact = table.run(SEARCH.replace("0.95", "1"));
    table.append(IndexedFolder.rows(2000, 2100));
    table.run(REFRESH);
    assertThat(first.collectAsList()).hasSize(600);
    assertThat(metric(first, "filesSearchedDirectly")).isZero();
    Arraylane.dropIndex(spark, table.name, "i");
    assertThat(TestSpark.lines(second)).containsExactlyInAnyOrderElementsOf(exact);
    assertThat(metric(second, "filesSearchedDirectly")).isEqualTo(2);
  }

  @Test
  void twoRefreshesAtOnceBothSucceed() {
    table.run(CREATE);
    table.append(IndexedFolder.rows(2000, 2100));
    CompletableFuture<?> other =
        CompletableFuture.runAsync(() -> table.run(REFRESH), task -> new Thread(task).start());
    table.run(REFRESH);
    other.join();
    assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isZero();
  }

  @Test
  void aBuildThatDiesLeavesTheIndexAsItWas() throws IOException {
    table.run(CREATE);
    List<Path> before = table.files("");
    // A cancelled build removes its files.
    table.append(IndexedFolder.rows(2000, 2100));
    // A table of the catalog needs no job to find its columns.
    table.run("CREATE TABLE known USING parquet LOCATION '%s'".formatted(table.path));
    spark.sparkContext().cancelJobGroupAndFutureJobs("doomed");
    spark.sparkContext().setJobGroup("doomed", "", false);
    try {
      assertThatThrownBy(() -> table.run("REFRESH VECTOR INDEX i ON known"))
          .hasMessageContaining("cancelled");
    } finally {
      spark.sparkContext().clearJobGroup();
      table.run("DROP TABLE known");
    }
    assertThat(table.files("")).isEqualTo(before);

    // One whose driver was killed leaves them, and they go once they are a day old.
    Path folder = table.path.resolve("_arraylane");
    Path old = Files.write(folder.resolve("_index.i.7.1000.ab.part-1"), new byte[9]);
    Path recent =
        Files.write(
            folder.resolve("_index.i.8.%s.cd.model".formatted(System.currentTimeMillis())),
            new byte[9]);
    assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isEqualTo(2);
    table.run(REFRESH);
    assertThat(table.files("")).contains(recent).doesNotContain(old);
  }

  @Test
  void aRefreshRemovesTheCodesOfDeletedRowsAndRetrainsForMany() throws IOException {
    table.run(CREATE);
    long model = Files.size(table.files(".model").get(0));
    table.append(IndexedFolder.rows(2000, 9000));
    table.run(REFRESH);
    assertThat(Files.size(table.files(".model").get(1))).isGreaterThan(2 * model);
    long before = codeBytes();
    try (Stream<Path> files = Files.list(table.path)) {
      Files.delete(
          files
              .filter(each -> each.toString().endsWith(".parquet"))
              .max(Comparator.comparingLong(each -> each.toFile().length()))
              .get());
    }
    table.run(REFRESH);
    // The first generation never had that file's codes, and so keeps its grace.
    assertThat(table.files("_index.i.2.")).isEmpty();
    assertThat(codeBytes()).isLessThan(before * 3 / 4);
  }

  @Test
  void aRefreshRewritesOnlyTheSegmentsThatChanged() throws IOException {
    table.run(CREATE);
    List<Path> first = table.files(".part-");
    long firstBytes = codeBytes();
    List<String> oldFiles = List.of(spark.table("t").inputFiles());
    table.append(IndexedFolder.rows(2000, 2040));
    table.run(REFRESH);
    assertThat(codeBytes() - firstBytes).isBetween(1L, firstBytes / 20);
    String appended =
        "SELECT q.id, t.id FROM (SELECT * FROM t WHERE id >= 2000) q JOIN t ON nearest_by(array_distance(q.v, t.v), 1, 0.95)";
    Dataset<Row> query = table.compare(appended);
    assertThat(metric(query, "filesSearchedDirectly")).isZero();

    for (String file : spark.table("t").inputFiles()) {
      if (!oldFiles.contains(file)) {
        Files.delete(Path.of(URI.create(file)));
      }
    }
    table.run(REFRESH);
    assertThat(table.files(".part-")).isEqualTo(first);
  }

  @Test
  void aTableThatHasLostAllItsVectorsKeepsNothingOfThem() throws IOException {
    table.run(CREATE);
    String[] files = spark.table("t").inputFiles();
    table.append("SELECT 0L AS id, NULL::ARRAY<FLOAT> AS v");
    for (String file : files) {
      Files.delete(Path.of(URI.create(file)));
    }
    table.run(REFRESH);
    assertThat(codeBytes()).isLessThan(100);
    // The limits of probes, and one centroid of zeros.
    assertThat(Files.size(table.files(".model").get(0))).isLessThan(2300);
    table.append(IndexedFolder.rows(0, 2000));
    table.run(REFRESH);
    assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isZero();
  }

  @Test
  void exactJoinsListTheFolderOnlyOnce() throws IOException {
    table.run(CREATE);
    String exact = "EXPLAIN " + SEARCH.replace("0.95", "1");
    assertThat(table.run(exact).get(0)).contains("i, as the search is exact");
    Path folder = table.path.resolve("_arraylane");
    Path aside = Files.move(folder, table.path.resolve("_aside"));
    assertThat(table.run(exact).get(0)).contains("i, as the search is exact");
    Files.move(aside, folder);
    table.run("DROP VECTOR INDEX i ON $t");
    assertThat(table.run(exact).get(0)).doesNotContain("ArraylaneIndexNotUsed");
  }

  private long codeBytes() {
    return table.files(".part-").stream().mapToLong(each -> each.toFile().length()).sum();
  }

  @Test
  void rowsThatCannotBeEncodedAreSearchedDirectly() {
    table.append("SELECT -1L AS id, array_repeat(1E30F, 12) AS v");
    table.run(CREATE);
    assertThat(
            table.run(
                "SELECT t.id FROM (SELECT array_repeat(1F, 12) AS v) q JOIN (SELECT * FROM t WHERE v[0] > 1E9 OR id = 5) t ON nearest_by(array_distance(q.v, t.v), 3, 0.95)"))
        .containsExactlyInAnyOrder("-1", "5");
    assertThat(metric(table.compare(SEARCH), "filesSearchedDirectly")).isEqualTo(1);
  }

  @Test
  void badInputGetsAClearError() throws IOException {
    refused("CREATE VECTOR INDEX i ON $t (id)", "needs a list of numbers, but the column id");
    refused("CREATE VECTOR INDEX i ON $t (w)", "has no column w");
    refused("CREATE VECTOR INDEX i ON $t (v) OPTIONS (nlist = 5)", "no option 'nlist'");
    refused("CREATE VECTOR INDEX i ON $t (v) OPTIONS (metric = 'l1')", "not 'l1'");
    refused("CREATE VECTOR INDEX `../i` ON $t (v)", "unlike '../i'");
    refused("CREATE VECTOR INDEX i ON $t v", "expected '(', but found 'v'");
    refused("CREATE VECTOR INDEX i ON t (v)", "it is a view");
    refused("CREATE VECTOR INDEX i ON parquet.`%s/*` (v)".formatted(table.path), "it is a glob");
    refused(
        "CREATE VECTOR INDEX i ON parquet.`%s` (v)".formatted(spark.table("t").inputFiles()[0]),
        "it is a single file");
    refused(REFRESH, "has no vector index named i");
    refused("DROP VECTOR INDEX i ON $t", "has no vector index named i");
    table.run("/* Comments */ drop vector index if exists I on $t; -- are fine");

    Path inTheWay = Files.createFile(table.path.resolve("_arraylane"));
    refused(CREATE, "needs to write to");
    Files.delete(inTheWay);

    String nulls = TestSpark.newPath().toString();
    spark.sql("SELECT NULL::ARRAY<FLOAT> AS v").write().parquet(nulls);
    refused("CREATE VECTOR INDEX i ON parquet.`%s` (v)".formatted(nulls), "holds none");

    table.run(CREATE);
    table.run("CREATE VECTOR INDEX IF NOT EXISTS i ON $t (v)");
    refused(CREATE, "already has a vector index named i");
    table.append("SELECT 0L AS id, array(1F, 2F) AS v");
    refused(REFRESH, "has sizes 12 and 2");
    assertThat(table.run("SHOW VECTOR INDEXES ON $t").get(0)).startsWith("i | v | l2 | 2 | 1 | ");
  }

  @Test
  void onlyThoseWhoMayReadTheFilesMayReadTheIndex() throws IOException {
    for (String file : spark.table("t").inputFiles()) {
      Files.setPosixFilePermissions(
          Path.of(URI.create(file)), PosixFilePermissions.fromString("rw-------"));
    }
    table.run(CREATE);
    assertThat(Files.getPosixFilePermissions(table.path.resolve("_arraylane")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  private void refused(String sql, String message) {
    assertThatThrownBy(() -> table.run(sql)).hasMessageContaining(message);
  }
}
