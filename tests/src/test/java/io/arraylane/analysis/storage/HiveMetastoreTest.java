package io.arraylane.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Definitions in a Hive metastore outlive the JVM, and Spark without our jar reads the tables. */
@Tag("matrix")
class HiveMetastoreTest {
  private static final List<String> FORMATS =
      List.of(
          "USING parquet",
          "USING orc",
          "USING json",
          "USING csv",
          "STORED AS parquet",
          "STORED AS textfile");

  private final Path folder = TestSpark.newFolder();

  @Test
  void sizesSurviveARestart() throws IOException {
    try (SqlWorker first = new SqlWorker(jvm().withExtension(), "spark")) {
      for (int i = 0; i < FORMATS.size(); i++) {
        first.run(
            "CREATE TABLE t%d (id INT, v FLOAT[2], m INT[1][]) %s LOCATION '%s/t%1$d'"
                .formatted(i, FORMATS.get(i), folder));
        first.run("INSERT INTO t%d VALUES (1, array(3, 4), array(array(5)))".formatted(i));
      }
      first.run(
          "CREATE TABLE copied STORED AS orc LOCATION '%s/copied' AS SELECT id, v, m FROM t0"
              .formatted(folder));
      first.run(
          "CREATE VIEW doubled AS SELECT id, list_transform(v, x -> x * 2F) AS v, CAST(m AS INT[1][1]) AS m FROM t0 WHERE v IS NOT NULL OR v = v::FLOAT[2]");
      first.run("CREATE FUNCTION unit(x FLOAT[2]) RETURNS FLOAT[2] RETURN array_normalize(x)");
    }
    try (SqlWorker second = new SqlWorker(jvm().withExtension(), "spark")) {
      for (String table :
          Stream.concat(
                  IntStream.range(0, FORMATS.size()).mapToObj(i -> "t" + i), Stream.of("copied"))
              .toList()) {
        assertThat(
                second
                    .attempt(
                        "INSERT OVERWRITE %s SELECT 2, array_value(id), NULL FROM range(1)"
                            .formatted(table))
                    .message())
            .as(table)
            .contains("column `v`", "expected size 2, but found size 1");
        assertThat(second.run("SELECT typeof(v), typeof(m), array_norm(v), m FROM " + table).rows())
            .as(table)
            .containsExactly("float[2] | array<int[1]> | 5.0 | [[5]]");
        assertThat(second.run("DESCRIBE " + table).rows())
            .as(table)
            .contains("v | float[2] | NULL");
      }
      assertThat(
              second
                  .run("SELECT typeof(v), typeof(m), unit(v), typeof(unit(v)) FROM doubled")
                  .rows())
          .containsExactly("float[2] | int[1][1] | [0.6, 0.8] | float[2]");
      assertThat(
              second.attempt("LOAD DATA INPATH '%s/t4' INTO TABLE t5".formatted(folder)).message())
          .contains("`t5` declares sizes", "INSERT INTO");
      assertThat(second.run("SHOW CREATE TABLE doubled").rows().get(0))
          .contains("CAST(m AS INT[1][1]) AS m")
          .endsWith("v::FLOAT[2]\n");
    }
    try (SqlWorker stock = new SqlWorker(jvm(), "spark")) {
      assertThat(stock.attempt("SELECT array_norm(v) FROM t0").condition())
          .isEqualTo("UNRESOLVED_ROUTINE");
      for (int i = 0; i < FORMATS.size(); i++) {
        assertThat(stock.run("SELECT v, m FROM t" + i).rows())
            .containsExactly("[3.0, 4.0] | [[5]]");
      }
    }
  }

  private Jvm jvm() {
    return Jvm.sameSpark()
        .withoutC2()
        .with(
            "-Dspark.sql.catalogImplementation=hive",
            "-Dspark.hadoop.javax.jdo.option.ConnectionURL=jdbc:derby:%s/metastore;create=true"
                .formatted(folder),
            "-Dspark.hadoop.hive.exec.scratchdir=" + folder.resolve("scratch"),
            "-Dderby.stream.error.file=" + folder.resolve("derby.log"));
  }
}
