package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** A partitioned Parquet table, which two sessions know under one name. */
class ParquetHistoryTest {
  private final Path folder = TestSpark.newPath();
  private final SparkSession stock = TestSpark.newStockSession();
  private final SparkSession spark = TestSpark.newSession();

  @Test
  void theIndexIsRightWhateverHappensToTheTable() {
    // So small a table then gets subcells too.
    spark.conf().set(Settings.BATCH_BYTES, 4096);
    TableModel model = new TableModel("history", sql -> run(spark, sql), sql -> run(stock, sql));
    model.run(
        "CREATE TABLE $t USING parquet PARTITIONED BY (part) LOCATION '%s' AS %s"
            .formatted(folder, TableModel.firstRows()));
    run(stock, "CREATE TABLE history USING parquet LOCATION '%s'".formatted(folder));
    run(stock, "REPAIR TABLE history");
    model.run("CREATE VECTOR INDEX i ON $t (v) OPTIONS (metric = 'l2')");
    model.follow(
        () -> {},
        () -> model.change("INSERT INTO $t " + model.newRows(0, 1500)),
        () -> model.change("INSERT INTO $t " + model.newRows(0, 30)),
        () ->
            model.change(
                "INSERT OVERWRITE $t PARTITION (part = 0) SELECT id, v FROM (%s) WHERE part = 0"
                    .formatted(model.newRows(4000, 0))),
        () -> deleteAFile(model),
        model::refresh,
        model::refresh);
    model.run("DROP VECTOR INDEX i ON $t");
    model.run("DROP TABLE $t");
    assertThat(folder.resolve("_arraylane")).doesNotExist();
  }

  private void deleteAFile(TableModel model) {
    try (Stream<Path> files = Files.list(folder.resolve("part=1"))) {
      Files.delete(
          files.filter(each -> each.toString().endsWith(".parquet")).sorted().findFirst().get());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    model.run("REFRESH TABLE $t");
  }

  private static List<String> run(SparkSession session, String sql) {
    SparkSession.setActiveSession(session);
    return TestSpark.lines(session.sql(sql));
  }
}
