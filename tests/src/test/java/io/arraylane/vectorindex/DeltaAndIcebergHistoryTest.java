package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Delta and Iceberg, which share a JVM that is slow to warm up. */
@Tag("matrix")
class DeltaAndIcebergHistoryTest {
  private static final String MERGE =
      "MERGE INTO $t t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final Path WAREHOUSE = TestSpark.newPath();
  private static SqlWorker spark;

  @BeforeAll
  static void start() {
    spark =
        new SqlWorker(
            Jvm.withTableFormats()
                .withJar()
                .withoutC2()
                .with(
                    "-Dspark.sql.extensions=io.arraylane.ArraylaneExtensions,"
                        + Jvm.FORMAT_EXTENSIONS,
                    "-Dspark.sql.catalog.ice.warehouse=" + WAREHOUSE,
                    "-Dspark.sql.catalog.ice.cache-enabled=false",
                    "-Dspark.sql.shuffle.partitions=2",
                    "-Dspark.databricks.delta.snapshotPartitions=1",
                    "-Dspark.sql.sources.parallelPartitionDiscovery.parallelism=2",
                    "-Dspark.databricks.delta.retentionDurationCheck.enabled=false"),
            "spark");
  }

  @AfterAll
  static void stop() throws IOException {
    spark.close();
  }

  private static TableModel create(String table, String format, String properties) {
    TableModel model =
        new TableModel(
            table, sql -> spark.run(sql).rows(), sql -> spark.run("STOCK " + sql).rows());
    model.run(
        "CREATE TABLE $t USING %s PARTITIONED BY (part) TBLPROPERTIES (%s) AS %s"
            .formatted(format, properties, TableModel.firstRows()));
    return model;
  }

  private static void index(TableModel model) {
    model.run("CREATE VECTOR INDEX i ON $t (v) OPTIONS (scoring_metric = 'l2_distance')");
  }

  @Test
  void deltaWithDeletionVectors() {
    TableModel model =
        create(
            "delta.`%s`".formatted(TestSpark.newPath().resolve("a table")),
            "delta",
            "'delta.enableDeletionVectors' = true, 'delta.columnMapping.mode' = 'name'");
    model.change("DELETE FROM $t WHERE " + model.oneIn(3));
    index(model);
    // The build has not seen a third of these rows.
    model.checkUnfiltered(model.table + " VERSION AS OF 0");
    model.change("RESTORE TABLE $t TO VERSION AS OF 0");
    model.checkUnfiltered(model.table);
    follow(
        model, () -> model.change("OPTIMIZE $t"), () -> model.change("VACUUM $t RETAIN 0 HOURS"));
    aColumnThatIsAddedAgainHasNoIndex(model);
  }

  @Test
  void deltaThatHidesItsRowIndex() {
    TableModel model =
        create("delta.`%s`".formatted(TestSpark.newPath()), "delta", "'delta.appendOnly' = false");
    index(model);
    model.follow(() -> {}, () -> model.change("DELETE FROM $t WHERE id < 100 AND part = 0"));
  }

  @Test
  void icebergWithPositionAndEqualityDeletes() {
    TableModel model = iceberg("ice.db.files", 2);
    model.run("WRITE deleteByEquality iceberg - $t: SELECT id FROM range(0, 9000, 7)");
    model.checkUnfiltered(model.table);
    follow(
        model,
        () ->
            model.change(
                "CALL ice.system.rewrite_data_files('db.files', options => map('rewrite-all', 'true'), where => 'part = 1')"),
        () -> {
          backdate(WAREHOUSE.resolve("db/files"));
          model.run(
              "CALL ice.system.expire_snapshots('db.files', TIMESTAMP '2999-01-01 00:00:00')");
          model.run("CALL ice.system.remove_orphan_files('db.files')");
        });
    aColumnThatIsAddedAgainHasNoIndex(model);
  }

  @Test
  void icebergWithDeletionVectors() {
    TableModel model = iceberg("ice.db.vectors", 3);
    model.follow(() -> model.change("DELETE FROM $t WHERE " + model.oneIn(2)), model::refresh);
    model.run("DROP VECTOR INDEX i ON $t");
    assertThat(model.run("SHOW VECTOR INDEXES ON $t")).isEmpty();
  }

  /** Orphan removal spares the files of the last days. */
  private static void backdate(Path folder) {
    FileUtils.listFiles(folder.toFile(), null, true)
        .forEach(file -> assertThat(file.setLastModified(1_000_000_000_000L)).isTrue());
  }

  private static TableModel iceberg(String table, int version) {
    TableModel model =
        create(
            table,
            "iceberg",
            "'format-version' = '%d', 'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read', 'write.parquet.row-group-size-bytes' = '40000', 'read.split.target-size' = '60000'"
                .formatted(version));
    String first = model.run("SELECT snapshot_id FROM $t.snapshots").get(0);
    model.change("DELETE FROM $t WHERE " + model.oneIn(3));
    index(model);
    model.checkUnfiltered(table + " VERSION AS OF " + first);
    model.change("CALL ice.system.rollback_to_snapshot('%s', %s)".formatted(table, first));
    model.checkUnfiltered(table);
    return model;
  }

  private static void follow(TableModel model, Runnable compaction, Runnable vacuum) {
    model.follow(
        () -> model.change("INSERT INTO $t " + model.newRows(0, 1000)),
        () -> model.change("DELETE FROM $t WHERE " + model.oneIn(4)),
        () ->
            model.change(
                "UPDATE $t SET %s = reverse(%1$s) WHERE %s"
                    .formatted(model.column, model.oneIn(9))),
        () -> model.change(MERGE.formatted(model.newRows(500, 200))),
        () ->
            model.change(
                "INSERT OVERWRITE $t PARTITION (part = 0) SELECT id, %s FROM (%s) WHERE part = 0"
                    .formatted(model.column, model.newRows(5000, 0))),
        () -> {
          model.change("ALTER TABLE $t RENAME COLUMN v TO w");
          model.column = "w";
        },
        compaction,
        vacuum,
        model::refresh,
        model::refresh);
  }

  private static void aColumnThatIsAddedAgainHasNoIndex(TableModel model) {
    model.change("ALTER TABLE $t DROP COLUMN w");
    model.change("ALTER TABLE $t ADD COLUMN v ARRAY<FLOAT>");
    model.column = "v";
    String search = model.search(model.table, "true");
    assertThat(model.run("EXPLAIN " + search).get(0))
        .contains("it is on another column")
        .doesNotContain("ArraylaneIndexSearch");
    assertThat(model.run(search)).isEmpty();
    assertThat(spark.attempt("REFRESH VECTOR INDEX i ON " + model.table).message())
        .contains("has been dropped");
  }
}
