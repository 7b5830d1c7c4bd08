package io.arraylane.parquet.scan;

import io.arraylane.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Tables as stock Spark writes them, in several row groups of many pages, and scans of them. */
final class OrdinaryTables {
  private static final String FLOATS = "transform(sequence(1, %d), i -> float(hash(id, i)))";

  /** For each name, the query of its rows. */
  private static final Map<String, String> ROWS =
      Map.of(
          "embeddings",
          """
          SELECT id, string(if(id = 0, 1, id % 2 * 2)) AS kind, concat(sha2(string(id), 512), sha2(string(-id), 512)) AS body,
            transform(sequence(1, 128), i -> float(hash(id, i))) AS v, array(string(id), 'a') AS tags,
            named_struct('ratings', array(pmod(hash(id), 5), 1), 'year', id div 100) AS s
          FROM range(0, 8000, 1, 1)
          """,
          "many_lists",
          "SELECT id, %s FROM (SELECT id, %s AS v FROM range(0, 2000, 1, 1))"
              .formatted(
                  IntStream.rangeClosed(1, 100)
                      .mapToObj("slice(v, %d, 3) AS v%<d"::formatted)
                      .collect(Collectors.joining(", ")),
                  FLOATS.formatted(102)),
          "small_files",
          "SELECT id, %s AS v FROM range(0, 240, 1, 12)".formatted(FLOATS.formatted(16)));

  /** All but those of {@code tags} read our lists. */
  static final List<String> SCANS =
      List.of(
          "SELECT sum(hash(*)) FROM embeddings",
          "SELECT sum(hash(v)) FROM embeddings",
          "SELECT sum(hash(id, s.ratings)) FROM embeddings",
          "SELECT sum(hash(id, tags)) FROM embeddings",
          "SELECT sum(hash(*)) FROM embeddings WHERE id = 7777",
          "SELECT sum(hash(v, s)) FROM embeddings WHERE id IN (5, 450, 1300, 7999) OR s.year = 40",
          "SELECT sum(hash(v)) FROM embeddings WHERE id >= 3000",
          // Only the dictionary shows that no later row group has this kind.
          "SELECT sum(hash(v)) FROM embeddings WHERE kind = '1'",
          "SELECT id, v FROM embeddings LIMIT 1",
          "SELECT sum(hash(*)) FROM many_lists",
          "SELECT sum(hash(v1, v3, v99)) FROM many_lists WHERE id < 100",
          "SELECT sum(hash(*)) FROM small_files");

  private static final Path FOLDER = write();

  private OrdinaryTables() {}

  static List<String> names() {
    return List.copyOf(ROWS.keySet());
  }

  static Path folderOf(String name) {
    return FOLDER.resolve(name);
  }

  static boolean readsOurLists(String scan) {
    return !scan.contains("tags");
  }

  private static Path write() {
    SparkSession stock = TestSpark.newStockSession();
    Path folder = TestSpark.newFolder();
    ROWS.forEach(
        (name, rows) ->
            stock
                .sql(rows)
                .write()
                .option("parquet.block.size", 1 << 20)
                .option("parquet.page.size", 1 << 15)
                .option("parquet.page.row.count.limit", 200)
                .parquet(folder.resolve(name).toString()));
    return folder;
  }
}
