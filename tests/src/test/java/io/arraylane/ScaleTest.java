package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Large inputs in small heaps. */
@Tag("matrix")
class ScaleTest {
  private static SqlWorker start(String heap) {
    return new SqlWorker(
        Jvm.sameSpark()
            .withExtension()
            .with("-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError", "-Dspark.sql.shuffle.partitions=8"),
        "spark");
  }

  @Test
  void wideVectorsAndNestedLambdasFitInOneGigabyte() throws IOException {
    try (SqlWorker spark = start("1g")) {
      spark.run(
          "CREATE TABLE t USING parquet AS SELECT id, array_repeat(float(id), 1536)::FLOAT[1536] AS v FROM range(0, 4096, 1, 1)");
      for (String reader : List.of("false", "true")) {
        spark.run("SET spark.arraylane.parquet.enabled = " + reader);
        String nested =
            "SELECT max(size(list_transform(v, x -> list_transform(v, y -> x * y)))), max(array_max(list_transform(v, x -> array_min(list_transform(v, y -> x + y))))) FROM t";
        assertThat(spark.run("EXPLAIN " + nested).rows().get(0))
            .contains("ArraylaneProject")
            .doesNotContain("by row");
        assertThat(spark.run(nested + (reader.equals("true") ? " WHERE id % 64 = 63" : "")).rows())
            .containsExactly("1536 | 8190.0");
      }

      spark.run("CREATE TABLE wide (id INT, v FLOAT[100000]) USING parquet");
      spark.run("INSERT INTO wide SELECT id, array_repeat(float(id), 100000) FROM range(1, 301)");
      String calls =
          "array_inner_product(v, v), array_negative_inner_product(v, v), array_distance(v, array_repeat(0F, 100000)) > 0, array_cosine_similarity(v, v), array_cosine_distance(v, v),"
              + " round(array_norm(array_normalize(v)), 4), array_length(to_fixed_array(v, 100000, 'double')), list_extract(list_transform(v, (x, i) -> i), -1), size(string(v)::FLOAT[100000])";
      assertThat(
              spark
                  .run("SELECT %s FROM wide ORDER BY array_norm(v) LIMIT 1".formatted(calls))
                  .rows())
          .containsExactly(
              "100000.0 | -100000.0 | true | 1.0 | 0.0 | 1.0 | 100000 | 99999 | 100000");
      assertThat(spark.run("SELECT avg(v)[99999], sum(v)[0] FROM wide").rows())
          .containsExactly("150.5 | 45150.0");
      assertThat(
              spark
                  .run(
                      "SELECT count(*), max(abs(a.id - b.id)) FROM wide a JOIN wide b ON nearest_by(array_distance(a.v, b.v), 2)")
                  .rows())
          .containsExactly("600 | 1");
    }
  }

  @Test
  void joinsNeedNoSideInMemory() throws IOException {
    try (SqlWorker spark = start("512m")) {
      // 1.6 GB: 400,000 rows of 4 KB.
      spark.run(
          "CREATE TEMP VIEW r AS SELECT id, array(float(id), 0F) AS v, repeat(lpad(id, 8, '0'), 512) AS payload FROM range(0, 400000, 1, 4)");
      spark.run("CREATE TEMP VIEW l AS SELECT * FROM range(0, 400000, 40000, 1)");
      String join =
          "SELECT count(*), sum(length(payload)), max(abs(l.id - r.id)) FROM l JOIN r ON nearest_by(array_distance(array(float(l.id), 0F), v), %d) WHERE l.id %s";
      for (String limit : List.of("10m", "-1")) {
        spark.run("SET spark.sql.autoBroadcastJoinThreshold = " + limit);
        assertThat(spark.run(join.formatted(3, "> 0")).rows()).containsExactly("27 | 110592 | 1");
      }
      spark.run("RESET spark.sql.autoBroadcastJoinThreshold");
      assertThat(spark.run(join.formatted(100_000, "= 200000")).rows())
          .containsExactly("100000 | 409600000 | 50000");
      String allPairs =
          "SELECT count(*) FROM range(4000) a JOIN range(4000) b ON array_distance(array(a.id), array(b.id)) >= 0";
      assertThat(spark.run(allPairs).rows()).containsExactly("16000000");
    }
  }
}
