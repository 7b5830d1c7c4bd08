package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SizedFiles;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.StoreFileSystem;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Iceberg and Delta, loaded before and after us. They share a JVM, which is slow to warm up. */
@Tag("matrix")
class TableFormatsTest {
  private static final String OURS = "io.arraylane.ArraylaneExtensions";
  private static final String THEIRS = Jvm.FORMAT_EXTENSIONS;
  private static final String MERGE =
      "MERGE INTO %s t USING (SELECT * FROM VALUES %s s(id, v)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  /** Columns whose size, 3, only a row can show. They need an {@code id} of 0. */
  private static final String WRONG = "int(id) AS id, array_repeat(1F, int(id) + 3) AS v";

  private static final String WRONG_ROW = "SELECT " + WRONG + " FROM range(1)";

  private final Path path = TestSpark.newPath();
  private SqlWorker spark;

  @Test
  void listedAfterUs() throws IOException {
    try (SqlWorker worker = start(OURS + "," + THEIRS)) {
      keepAndEnforceSizes(worker);
      icebergChecksEveryWrite();
      icebergSizesFollowTheColumns();
      aFilesSizeBindsNeither();
      deltaMakesNoConstraintOfAFilesSize();
      historiesReadAsTheFormatsReadThem();
      deltaFetchesOnlyThePagesThatAFilterLeaves();
    }
  }

  @Test
  void listedBeforeUs() throws IOException {
    try (SqlWorker worker = start(THEIRS + "," + OURS)) {
      keepAndEnforceSizes(worker);
      deltaChecksEveryWrite();
      deltaSizesFollowTheColumns();
      deltaWritesToPathsThatAReadWouldParse();
    }
  }

  private void keepAndEnforceSizes(SqlWorker worker) {
    spark = worker;
    spark.run(
        "CREATE TABLE t (id INT, v FLOAT[2]) USING delta CLUSTER BY (id) LOCATION '%s'"
            .formatted(path));
    spark.run("CREATE TABLE ice.db.t (id INT, v FLOAT[2]) USING iceberg");
    spark.run("ALTER TABLE ice.db.t WRITE ORDERED BY id");
    for (String table : List.of("t", "ice.db.t")) {
      spark.run("INSERT INTO %s SELECT id, array(id, id) FROM range(1, 4, 1, 1)".formatted(table));
      spark.run(MERGE.formatted(table, "(3, array(9F, 9F)::FLOAT[2]), (4, array(4F, 4F))"));
      spark.run("DELETE FROM %s WHERE id = 2".formatted(table));
      spark.run("UPDATE %s SET v = v".formatted(table));
      refused(
          "INSERT INTO %s VALUES (9, array(1, 2, 3))".formatted(table),
          "INSERT OVERWRITE %s %s".formatted(table, WRONG_ROW),
          "UPDATE %s SET v = array_append(v, 1F)".formatted(table),
          MERGE.formatted(table, "(1, array(1F, 2F, 3F))"),
          MERGE.formatted(table, "(9, array(1F, 2F, 3F))"));
      assertThat(
              rows(
                  "SELECT id, typeof(v) FROM %s ORDER BY array_distance(v, array(8, 8)) LIMIT 2"
                      .formatted(table)))
          .containsExactly("3 | float[2]", "4 | float[2]");
      assertThat(
              rows(
                  "SELECT a.id, b.id FROM %s a JOIN %1$s b ON nearest_by(array_distance(a.v, b.v), 1) AND a.id <> b.id ORDER BY 1"
                      .formatted(table)))
          .containsExactly("1 | 4", "3 | 4", "4 | 1");
    }
  }

  private void historiesReadAsTheFormatsReadThem() {
    String mor =
        "'format-version' = '%d', 'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'write.parquet.row-group-size-bytes' = '9000'";
    followHistory(
        "by_name",
        "delta",
        "'delta.enableDeletionVectors' = true, 'delta.columnMapping.mode' = 'name'");
    followHistory("by_id", "delta", "'delta.columnMapping.mode' = 'id'");
    followHistory("ice.db.files", "iceberg", mor.formatted(2));
    followHistory("ice.db.vectors", "iceberg", mor.formatted(3));
    spark.run("WRITE deleteByEquality iceberg - ice.db.files: SELECT id FROM range(0, 400, 7)");
    assertThat(rows("SELECT count(w) FROM ice.db.files WHERE id % 7 = 0 AND id < 400"))
        .containsExactly("0");
    readsAlike("SELECT v, w, m FROM ice.db.files");
    spark.run("ALTER TABLE ice.db.files SET TBLPROPERTIES ('write.format.default' = 'orc')");
    spark.run("INSERT INTO ice.db.files SELECT * FROM ice.db.vectors");
    readsAlike("SELECT * FROM ice.db.files");
  }

  /** The filter names the column as the table does, and the page index as the file does. */
  private void deltaFetchesOnlyThePagesThatAFilterLeaves() {
    Path table = TestSpark.newPath();
    spark.run("SET parquet.page.row.count.limit = 100");
    spark.run(
        "CREATE TABLE delta.`%s` USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS SELECT id, transform(sequence(1, 64), i -> float(hash(id, i))) AS v FROM range(0, 4000, 1, 1)"
            .formatted(table));
    spark.run("RESET parquet.page.row.count.limit");
    String query = "SELECT size(v) FROM delta.`store://%s` WHERE id = 777".formatted(table);
    assertThat(rows("EXPLAIN " + query).get(0)).contains("lists by Arraylane");
    spark.run("STORE BYTES");
    assertThat(rows(query)).containsExactly("64");
    // Of a file of 1 MB.
    assertThat(Long.parseLong(rows("STORE BYTES").get(0))).isBetween(25_000L, 100_000L);
  }

  private void followHistory(String table, String format, String properties) {
    String list =
        "if(id % 13 = 0, NULL, transform(slice(sequence(1, 9), 1, int(id % 10)), i -> nullif(float(id * i), 60F)))";
    spark.run(
        "CREATE TABLE %s USING %s PARTITIONED BY (part) TBLPROPERTIES (%s) AS SELECT id, %s AS v, array(array(id), NULL) AS m, named_struct('n', id, 'v', %4$s) AS s, id %% 2 AS part FROM range(0, 900, 1, 1)"
            .formatted(table, format, properties, list));
    spark.run("DELETE FROM %s WHERE hash(id) %% 4 = 0 OR id BETWEEN 100 AND 300".formatted(table));
    // The old name comes back as another column.
    spark.run("ALTER TABLE %s RENAME COLUMN v TO w".formatted(table));
    spark.run("ALTER TABLE %s ADD COLUMN v ARRAY<FLOAT>".formatted(table));
    spark.run("UPDATE %s SET v = w * 2 WHERE id %% 9 = 0 AND part = 1".formatted(table));
    String first =
        format.equals("delta")
            ? "0"
            : rows("SELECT min_by(snapshot_id, committed_at) FROM %s.snapshots".formatted(table))
                .get(0);
    readsAlike("SELECT * FROM " + table);
    readsAlike("SELECT id, w, m, s.v FROM %s WHERE part = 0 AND id > 50".formatted(table));
    readsAlike("SELECT v FROM %s VERSION AS OF %s".formatted(table, first));
    readsAlike(
        "SELECT id, explode(w) FROM %s WHERE id > 50 AND (m IS NULL OR id < 800)".formatted(table));
    String score = "SELECT array_norm(w) FROM " + table;
    readsAlike(score);
    assertThat(rows("EXPLAIN " + score).get(0))
        .contains("ArraylaneProject")
        .doesNotContain("by row");
  }

  private void readsAlike(String query) {
    assertThat(rows("EXPLAIN " + query).get(0)).contains("lists by Arraylane");
    List<String> ours = rows(query).stream().sorted().toList();
    spark.run("SET spark.arraylane.parquet.enabled = false");
    assertThat(ours)
        .as(query)
        .hasSizeGreaterThan(100)
        .isEqualTo(rows(query).stream().sorted().toList());
    spark.run("RESET spark.arraylane.parquet.enabled");
  }

  private void deltaChecksEveryWrite() {
    for (String write :
        List.of(
            "WRITE save delta append %s: %s".formatted(path, WRONG_ROW),
            "WRITE save delta append %s overwriteSchema=true: %s".formatted(path, WRONG_ROW),
            "WRITE save delta overwrite %s: %s".formatted(path, WRONG_ROW),
            "WRITE save delta overwrite %s replaceWhere=id=0: %s".formatted(path, WRONG_ROW),
            "WRITE saveAsTable delta overwrite t: " + WRONG_ROW,
            "WRITE start delta append %s: %s".formatted(path, WRONG),
            "WRITE toTable delta append t: " + WRONG)) {
      assertThat(spark.attempt(write).message())
          .as(write)
          .contains("expected size 2, but found size 3", "overwriteSchema");
    }
    refused(
        "WRITE saveAsTable delta append t: " + WRONG_ROW, "WRITE merge delta - t: " + WRONG_ROW);
    spark.run("WRITE start delta append %s: id, array(1F, 2F) AS v".formatted(path));
    assertThat(rows("SELECT size(v), count(*) FROM t GROUP BY 1")).containsExactly("2 | 4");
    assertThat(
            spark
                .attempt(
                    "CREATE TABLE g (n INT, v INT[1] GENERATED ALWAYS AS (array(n))) USING delta")
                .message())
        .contains("a generated column cannot have a size");
  }

  private void deltaSizesFollowTheColumns() {
    spark.run("ALTER TABLE t ADD COLUMNS (w INT[2] FIRST, s STRUCT<a: INT[2], b: INT[]>)");
    refused(
        "INSERT INTO t (w) VALUES (array(1, 2, 3))",
        "WRITE save delta append %s: SELECT named_struct('B', array(1, 2), 'A', array(1, 2, 3)) AS s"
            .formatted(path));
    assertThat(spark.attempt("ALTER TABLE t REPLACE COLUMNS (id INT, v FLOAT[3])").message())
        .contains("cannot change the size of column v");
    spark.run(
        "WRITE saveAsTable delta append t mergeSchema=true: SELECT 5 AS id, array_value(1) AS m");
    assertThat(rows("DESCRIBE t"))
        .startsWith(
            "w | int[2] | NULL",
            "id | int | NULL",
            "v | float[2] | NULL",
            "s | struct<a:int[2],b:array<int>> | NULL",
            "m | int[1] | NULL");

    Path fresh = TestSpark.newPath();
    spark.run("WRITE save delta append %s: SELECT array_value(1) AS v".formatted(fresh));
    spark.run(
        "WRITE save delta overwrite %s overwriteSchema=true: SELECT array_value(1, 2) AS v"
            .formatted(fresh));
    assertThat(rows("DESCRIBE delta.`%s` v".formatted(fresh))).contains("data_type | int[2]");
    spark.run("WRITE createOrReplace delta - t: SELECT 1 AS id, array_value(1F) AS v");
    assertThat(rows("DESCRIBE t v")).contains("data_type | float[1]");
  }

  private void icebergChecksEveryWrite() {
    spark.run(
        "ALTER TABLE ice.db.t SET TBLPROPERTIES ('write.update.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read')");
    spark.run("ALTER TABLE ice.db.t CREATE BRANCH old");
    spark.run("UPDATE ice.db.t SET v = array_normalize(v) WHERE id = 1");
    refused(
        "UPDATE ice.db.t SET v = array_append(v, 1F)",
        MERGE.formatted("ice.db.t", "(1, array(1F, 2F, 3F))"),
        "INSERT INTO ice.db.t.branch_old " + WRONG_ROW,
        "WRITE save iceberg append ice.db.t: " + WRONG_ROW,
        "WRITE start iceberg append ice.db.t: " + WRONG,
        "WRITE toTable iceberg append ice.db.t: " + WRONG);
    assertThat(rows("SELECT size(v), count(*) FROM ice.db.t GROUP BY 1")).containsExactly("2 | 3");
  }

  private void icebergSizesFollowTheColumns() {
    spark.run("ALTER TABLE ice.db.t RENAME COLUMN V TO `w.x`");
    spark.run(
        "ALTER TABLE ice.db.t ADD COLUMNS (v INT[], s STRUCT<a: INT[1], m: MAP<INT, INT[2][3]>>)");
    spark.run("ALTER TABLE ice.db.t DROP COLUMN s.a");
    assertThat(rows("SHOW TBLPROPERTIES ice.db.t"))
        .filteredOn(row -> row.startsWith("arraylane"))
        .containsExactlyInAnyOrder(
            "arraylane.size.`w.x` | 2",
            "arraylane.size.s.m.value | 3",
            "arraylane.size.s.m.value.element | 2");
    assertThat(rows("DESCRIBE ice.db.t"))
        .contains(
            "w.x | float[2] | NULL",
            "v | array<int> | NULL",
            "s | struct<m:map<int,int[2][3]>> | NULL");

    spark.run("REPLACE TABLE ice.db.t (`w.x` FLOAT[]) USING iceberg");
    assertThat(rows("DESCRIBE ice.db.t")).contains("w.x | array<float> | NULL");

    spark.run("CREATE TABLE ice.db.u USING iceberg AS SELECT array_value(1) AS v");

    String first = rows("SELECT snapshot_id FROM ice.db.u.snapshots ").get(0);
    spark.run("REPLACE TABLE ice.db.u USING iceberg AS SELECT array_value(1, 2) AS v");
    assertThat(rows("SELECT typeof(v) FROM ice.db.u")).containsExactly("int[2]");
    assertThat(rows("SELECT typeof(v), array_norm(v) FROM ice.db.u VERSION AS OF " + first))
        .containsExactly("array<int> | 1.0");
  }

  private void aFilesSizeBindsNeither() {
    String folder = SizedFiles.mixed(SizedFiles.Writer.FIRST_FORMAT);
    String triples = "FROM parquet.`%s/p=1`".formatted(folder);
    String pairs = "FROM parquet.`%s/p=2`".formatted(folder);
    Path copy = TestSpark.newPath();
    spark.run("WRITE save delta append %s: %s".formatted(copy, "SELECT v " + triples));
    spark.run("WRITE saveAsTable delta append t mergeSchema=true: " + "SELECT v AS w " + triples);
    spark.run("CREATE TABLE ice.db.copy USING iceberg AS " + "SELECT v AS w " + triples);
    spark.run("WRITE save delta append %s: %s".formatted(copy, "SELECT v " + pairs));
    assertThat(rows("SELECT array_norm(v) FROM delta.`%s` ORDER BY 1".formatted(copy)))
        .containsExactly("3.0", "5.0");
    for (String table : List.of("t", "ice.db.copy")) {
      spark.run("INSERT INTO %s (w) %s".formatted(table, "SELECT v " + pairs));
      assertThat(rows("SELECT sum(array_norm(w)) FROM " + table)).containsExactly("8.0");
    }
  }

  private void deltaMakesNoConstraintOfAFilesSize() {
    Path files = TestSpark.newFolder();
    SizedFiles.write(
        files + "/data.parquet",
        "[1, 2, 2]::FLOAT[]",
        Map.of(SizedFiles.SPARK_KEY, SizedFiles.firstFormatEntry(3)));
    spark.run("CREATE TABLE cloned SHALLOW CLONE parquet.`%s`".formatted(files));
    spark.run("CREATE TABLE merged (k INT[2]) USING delta");
    spark.run(
        "MERGE WITH SCHEMA EVOLUTION INTO merged USING (SELECT array(1, 2) AS k, v FROM parquet.`%s`) ON false WHEN NOT MATCHED THEN INSERT *"
            .formatted(files));
    spark.run("CONVERT TO DELTA parquet.`%s`".formatted(files));
    for (String table : List.of("cloned", "merged", "delta.`%s`".formatted(files))) {
      spark.run("INSERT INTO %s (v) VALUES (array(3, 4))".formatted(table));
      // Only MERGE keeps the file's metadata.
      String type = table.equals("merged") ? "float[3]" : "array<float>";
      assertThat(rows("SELECT typeof(v), array_norm(v) FROM %s ORDER BY 2".formatted(table)))
          .as(table)
          .containsExactly(type + " | 3.0", type + " | 5.0");
    }
    // Sizes that were declared still bind: the table's own, and those that come from another table.
    spark.run(
        "CREATE TABLE declared USING parquet AS SELECT array(1, 2) AS k, array_value(1, 2) AS d");
    spark.run(
        "MERGE WITH SCHEMA EVOLUTION INTO merged USING declared ON false WHEN NOT MATCHED THEN INSERT *");
    spark.run("CONVERT TO DELTA declared");
    refused(
        "INSERT INTO merged (k) VALUES (array(1, 2, 3))",
        "INSERT INTO merged (d) VALUES (array(1, 2, 3))",
        "INSERT INTO declared (d) VALUES (array(1, 2, 3))");
  }

  private void deltaWritesToPathsThatAReadWouldParse() {
    Path versioned = TestSpark.newFolder().resolve("model@v2");
    for (Path target : List.of(path.resolve("_rejects"), versioned)) {
      spark.run(
          "WRITE save delta append %s: SELECT 0 AS id, array_value(1F, 2F) AS v".formatted(target));
      spark.run("WRITE start delta append %s: id, array(1F, 2F) AS v".formatted(target));
      refused("WRITE save delta overwrite %s: %s".formatted(target, WRONG_ROW));
      assertThat(target.resolve("_delta_log/00000000000000000001.json")).exists();
    }
  }

  private void refused(String... writes) {
    for (String write : writes) {
      assertThat(spark.attempt(write).message())
          .as(write)
          .contains("expected size 2, but found size 3");
    }
  }

  private List<String> rows(String query) {
    return spark.run(query).rows();
  }

  private static SqlWorker start(String extensions) {
    return new SqlWorker(
        Jvm.withTableFormats()
            .withJar()
            .withoutC2()
            .with(
                "-Dspark.sql.shuffle.partitions=2",
                "-Dspark.sql.extensions=" + extensions,
                "-Dspark.databricks.delta.snapshotPartitions=1",
                "-Dspark.hadoop.fs.store.impl=" + StoreFileSystem.class.getName(),
                "-Dspark.delta.logStore.store.impl=io.delta.storage.LocalLogStore",
                "-Dspark.sql.catalog.ice.warehouse=" + TestSpark.newFolder()),
        "spark");
  }
}
