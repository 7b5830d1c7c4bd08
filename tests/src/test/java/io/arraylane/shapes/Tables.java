package io.arraylane.shapes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * The same 48 rows behind each kind of scan. The lists {@code v} have 20 elements and the lists
 * {@code u} up to 23; both have NULL rows and NULL elements.
 */
final class Tables {
  private static final String COLUMNS =
      "id BIGINT, g INT, w DOUBLE, name STRING, v ARRAY<FLOAT>, u ARRAY<FLOAT>";

  private static final String ROWS =
      """
      SELECT id, int(nullif(id % 5, 4)) AS g, double(nullif(id * 7 % 11, 3)) AS w, concat('n', id % 13) AS name,
        if(id % 17 = 5, NULL, transform(sequence(1, 20),
          i -> if(id = 9 AND i = 4, NULL, float(pmod(hash(id % 40, i), 7) - 3)))) AS v,
        if(id % 19 = 2, NULL, transform(array_repeat(0, int(id % 24)),
          (x, i) -> if(hash(id, i) % 30 = 0, NULL, float(pmod(hash(i, id), 9) - 4)))) AS u
      FROM range(0, 48, 1, 2)
      """;

  private static final String BUCKETED = "parquet CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS";

  private record Table(String name, String format) {}

  private static final List<Table> TABLES =
      List.of(
          new Table("plain", "parquet"),
          new Table("orc", "orc"),
          new Table("bucketed_a", BUCKETED),
          new Table("bucketed_b", BUCKETED),
          new Table("by_g", "parquet PARTITIONED BY (g)"));

  private Tables() {}

  /** The sessions must have catalogs of their own. The first writes the files for both. */
  static void create(SparkSession writer, SparkSession other, Path folder) throws IOException {
    for (Table table : TABLES) {
      Path location = Files.createDirectory(folder.resolve(table.name()));
      for (SparkSession session : List.of(writer, other)) {
        session.sql(
            "CREATE TABLE %s (%s) USING %s LOCATION '%s'"
                .formatted(table.name(), COLUMNS, table.format(), location.toUri()));
      }
      String rows = table.name().equals("plain") ? ROWS : "SELECT * FROM plain";
      writer.sql("INSERT INTO %s BY NAME %s".formatted(table.name(), rows));
    }
    other.sql("ALTER TABLE by_g RECOVER PARTITIONS");
    for (SparkSession session : List.of(writer, other)) {
      session.sql("CREATE TEMP VIEW partitioned AS SELECT id, g, w, name, v, u FROM by_g");
      // Each has a filter that no query repeats, or the cache would stand in for the table.
      session.sql("CACHE LAZY TABLE cached AS SELECT * FROM bucketed_a WHERE id <> 46");
      session.sql(
          """
          CACHE LAZY TABLE scored AS SELECT id, g, double(array_max(transform(v, x -> x + id))) AS w, name, v, u
          FROM plain WHERE id <> 47
          """);
    }
  }
}
