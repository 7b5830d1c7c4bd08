package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A folder of Parquet files for a test to index. Its view {@code t} has an id and a vector. */
final class IndexedFolder {
  static final String OPERATOR = "ArraylaneIndexSearch";

  final SparkSession spark;
  final Path path = TestSpark.newPath();
  final String name = "parquet.`%s`".formatted(path);

  IndexedFolder(SparkSession spark, int rows) {
    this.spark = spark;
    append(rows(0, rows));
    spark
        .sql("SELECT id, %s AS v FROM range(0, 200, 1, 1)".formatted(TableModel.vector("id", -1)))
        .createOrReplaceTempView("q");
  }

  static String rows(int from, int to) {
    return "SELECT id, %s AS v FROM range(%d, %d, 1, 2)"
        .formatted(TableModel.vector("id", 0), from, to);
  }

  void append(String query) {
    spark.sql(query).write().mode("append").parquet(path.toString());
    spark.read().parquet(path.toString()).createOrReplaceTempView("t");
  }

  /** {@code $t} stands for the table's name. */
  List<String> run(String sql) {
    return TestSpark.lines(spark.sql(sql.replace("$t", name)));
  }

  /** Of the index, with this in their names. */
  List<Path> files(String kind) {
    try (Stream<Path> files = Files.list(path.resolve("_arraylane"))) {
      return files.filter(each -> each.getFileName().toString().contains(kind)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Runs a query that has the recall 0.95, and the same with the recall 1. Returns the first, which
   * must have used the index, and given nearly all the same rows.
   */
  Dataset<Row> compare(String sql) {
    Dataset<Row> indexed = spark.sql(sql);
    List<String> found = TestSpark.lines(indexed);
    List<String> exact = run(sql.replace("0.95", "1"));
    assertThat(Plans.names(indexed)).as(Plans.text(indexed)).contains(OPERATOR);
    assertThat(found).as(sql).doesNotHaveDuplicates().hasSizeLessThanOrEqualTo(exact.size());
    assertThat(found.stream().filter(new HashSet<>(exact)::contains).count())
        .as(sql)
        .isPositive()
        .isGreaterThanOrEqualTo((long) (0.93 * exact.size()));
    return indexed;
  }

  static long metric(Dataset<Row> query, String name) {
    return Plans.metric(query, OPERATOR, name);
  }
}
